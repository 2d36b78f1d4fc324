"""Hooks on the ufuncs whose inner loops we serve, for whatever needs to see their whole calls."""

from collections.abc import Callable, Collection
from typing import Any

from pyblasdnn._dropins.declined import Declined
from pyblasdnn._dropins.hooks.catching import each_of
from pyblasdnn._dropins.interceptor import SizeTest
from pyblasdnn._dropins.registry import ROWS
from pyblasdnn._dropins.switch import Switch


def _pass_on(_ufunc: object, /, *_arguments: object) -> Declined:
    return Declined.NO_COPY


def _is_named(wanted: str) -> Callable[[str, Any], bool]:
    return lambda name, _: name == wanted


def hook_whole_calls(parts: Collection[str], starts_at: SizeTest) -> list[Switch]:
    """Hook the ufuncs of these parts, with attempts that take nothing. Returns the switches."""
    switches = []
    for row in ROWS:
        for catcher in row.catchers():
            if catcher.loops_of and row.part in parts:
                passing = row._replace(
                    catches=each_of(catcher.module, _is_named(catcher.loops_of)),
                    attempt=_pass_on,
                    starts_at=starts_at,
                    proves_bits=False,
                    traces_declined="none",
                )
                switches.append(Switch(passing))
                switches[-1].turn_on()
    return switches
