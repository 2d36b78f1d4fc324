from typing import final

@final
class Shortcut: ...
