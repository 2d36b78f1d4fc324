"""The command line. It imports no NumPy, since `run` and `compare` start another Python."""

import argparse
import os
import sys

from pyblasdnn import __version__
from pyblasdnn._cli.run import Program, run
from pyblasdnn._dropins.environment import is_switched_off
from pyblasdnn._dropins.parts import PARTS, chosen_parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

_PROGRAM = "[--only PARTS] [--skip PARTS] (SCRIPT | -m MODULE | -c CODE | COMMAND) [ARGS]"
_COMMANDS = ("enable", "disable", "run", "compare", "check", "bench")


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> "NoReturn":
        self.exit(2, f"pyblasdnn: error: {message}\n")


def _positive(text: str) -> int:
    if not text.isdigit() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"must be a whole number of at least 1, not {text!r}")
    return int(text)


def add_bench_options(bench: argparse.ArgumentParser) -> None:
    """Add the options that `pyblasdnn bench` shares with the repository's benchmark."""
    bench.add_argument("-k", "--filter", default="", help="a regular expression for family or case")
    bench.add_argument("--json", help="also write the results to this file")
    bench.add_argument(
        "--rounds", type=_positive, default=3, help="turns for each library (default 3)"
    )
    bench.add_argument(
        "--scaling", action="store_true", help="add 1 thread, ten times the size and peak memory"
    )


def _parser() -> _Parser:
    parser = _Parser(prog="pyblasdnn", description="Make NumPy programs faster, with no edits.")
    parser.add_argument("--version", action="version", version=f"pyblasdnn {__version__}")
    commands = parser.add_subparsers(dest="command", required=True)

    commands.add_parser("enable", help="leave the patch on in this environment")
    commands.add_parser("disable", help="undo `enable`")
    runner = commands.add_parser(
        "run",
        help="run a program under the patch, or with none a Python prompt",
        usage=f"pyblasdnn run [--report] [--verify] {_PROGRAM}",
    )
    runner.add_argument("--report", action="store_true", help="end with where all the time went")
    runner.add_argument(
        "--verify", action="store_true", help="check each call that is taken against the original"
    )
    comparer = commands.add_parser(
        "compare",
        help="time a program with and without the patch",
        usage=f"pyblasdnn compare [--rounds N] [--json FILE] {_PROGRAM}",
    )
    comparer.add_argument(
        "--rounds", type=_positive, default=5, metavar="N", help="runs of each kind (default 5)"
    )
    comparer.add_argument("--json", metavar="FILE", help="also write the results to this file")
    checker = commands.add_parser("check", help="try the patch on a NumPy or SciPy that is new")
    for each in (runner, comparer, checker):
        each.add_argument(
            "--only",
            type=_listed,
            metavar="PARTS",
            help=f"comma-separated, from {', '.join(PARTS)}",
        )
        each.add_argument("--skip", type=_listed, metavar="PARTS", help="the parts to leave off")
    for each in (runner, comparer):
        # From any of these three on, the words are the program's own.
        each.add_argument("-m", dest="module", nargs=argparse.REMAINDER, help="run a module")
        each.add_argument("-c", dest="code", nargs=argparse.REMAINDER, help="run a string")
        each.add_argument(
            "script", nargs=argparse.REMAINDER, help="a script or a command, and its arguments"
        )

    add_bench_options(
        commands.add_parser("bench", help="time the kernels beside NumPy, SciPy and PyTorch")
    )
    return parser


def _listed(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _program_words(options: argparse.Namespace) -> list[str]:
    """Return the program's own words. Raise ValueError if they are missing."""
    if options.module:
        return ["-m", *options.module, *options.script]
    if options.code:
        return ["-c", *options.code, *options.script]
    words = options.script
    if words[:1] == ["--"]:
        words = words[1:]
    is_prompt = options.command == "run" and options.module is None and options.code is None
    if not words and not is_prompt:
        raise ValueError("give a script, a command, -m MODULE or -c CODE")
    return words


def _point_to_run(parser: _Parser, arguments: list[str]) -> None:
    """Stop with a hint if a program was given with no command."""
    if not arguments or arguments[0] in _COMMANDS:
        return
    if arguments[0] in ("-m", "-c"):
        parser.error(f"to run a program, use `pyblasdnn run {' '.join(arguments[:2])}`")
    if arguments[0].endswith(".py") or os.path.isfile(arguments[0]):
        parser.error(f"to run a program, use `pyblasdnn run {arguments[0]}`")


def _run_or_compare(options: argparse.Namespace, program: Program) -> int:
    """Run a program as the options ask, and return the exit status unless we become it."""
    if options.command == "compare":
        from pyblasdnn._cli.compare import compare

        return compare(program, options.rounds, options.json)
    if options.report or options.verify:
        from pyblasdnn._cli.supervise import supervise

        return supervise(program, options.report, options.verify)
    run(program)


def main() -> None:
    """Run the `pyblasdnn` command. Each command is imported only once it is chosen."""
    parser = _parser()
    _point_to_run(parser, sys.argv[1:])
    options = parser.parse_args()
    path = getattr(options, "json", None)
    if path and (os.path.isdir(path) or not os.access(os.path.dirname(path) or ".", os.W_OK)):
        parser.error(f"cannot write {path}")
    if options.command in ("enable", "disable"):
        from pyblasdnn._cli.enable import switch

        return switch(options.command == "enable")
    if options.command == "bench":
        from pyblasdnn._cli.bench.command import benchmark

        return benchmark(options)
    if options.command == "compare" and is_switched_off():
        parser.error("PYBLASDNN=0 keeps the patch off, so there is nothing to compare")
    try:
        parts = chosen_parts(options.only, options.skip)
        program = None if options.command == "check" else Program(_program_words(options), parts)
    except ValueError as error:
        parser.error(str(error))
    if program:
        sys.exit(_run_or_compare(options, program))
    # After `enable`, this process too would warn of the version that it is about to check.
    os.environ["PYBLASDNN"] = "0"
    from pyblasdnn._cli.check.command import check

    sys.exit(check(parts))
