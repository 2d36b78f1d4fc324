"""The command line. It imports no NumPy, since `run` and `compare` start another Python."""

import argparse
import os
import sys

from pyblasdnn import __version__
from pyblasdnn._cli.run import Program, run
from pyblasdnn._dropins.parts import PARTS, chosen_parts

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import NoReturn

_PROGRAM = "[--only PARTS] [--skip PARTS] (SCRIPT | -m MODULE | -c CODE) [ARGS]"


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

    runner = commands.add_parser(
        "run",
        help="run a program under the patch",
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
    for each in (runner, comparer):
        each.add_argument(
            "--only",
            type=_listed,
            metavar="PARTS",
            help=f"comma-separated, from {', '.join(PARTS)}",
        )
        each.add_argument("--skip", type=_listed, metavar="PARTS", help="the parts to leave off")
        # From any of these three on, the words are the program's own.
        each.add_argument("-m", dest="module", nargs=argparse.REMAINDER, help="run a module")
        each.add_argument("-c", dest="code", nargs=argparse.REMAINDER, help="run a string")
        each.add_argument("script", nargs=argparse.REMAINDER, help="a script and its arguments")

    add_bench_options(
        commands.add_parser("bench", help="time the kernels beside NumPy, SciPy and PyTorch")
    )
    return parser


def _listed(text: str) -> list[str]:
    return [name.strip() for name in text.split(",")]


def _program_words(options: argparse.Namespace) -> list[str]:
    """Return what would follow `python`. Raise ValueError if there is no such program."""
    if options.module:
        return ["-m", *options.module, *options.script]
    if options.code:
        return ["-c", *options.code, *options.script]
    words = options.script
    if words[:1] == ["--"]:
        words = words[1:]
    if not words:
        raise ValueError("give a script, -m MODULE or -c CODE")
    try:
        if not words[0].startswith("-"):
            os.stat(words[0])
    except NotADirectoryError:
        pass  # it may be inside a zip file
    except OSError as error:
        raise ValueError(f"cannot open {words[0]}: no such file") from error
    return words


def _point_to_run(parser: _Parser, arguments: list[str]) -> None:
    """Stop with a hint if a program was given with no command."""
    if not arguments or arguments[0] in ("run", "compare", "bench"):
        return
    if arguments[0] in ("-m", "-c"):
        parser.error(f"to run a program, use `pyblasdnn run {' '.join(arguments[:2])}`")
    if arguments[0].endswith(".py") or os.path.isfile(arguments[0]):
        parser.error(f"to run a program, use `pyblasdnn run {arguments[0]}`")


def main() -> None:
    """Run the `pyblasdnn` command. Each command is imported only once it is chosen."""
    parser = _parser()
    _point_to_run(parser, sys.argv[1:])
    options = parser.parse_args()
    path = getattr(options, "json", None)
    if path and (os.path.isdir(path) or not os.access(os.path.dirname(path) or ".", os.W_OK)):
        parser.error(f"cannot write {path}")
    if options.command == "bench":
        from pyblasdnn._cli.bench.command import benchmark

        return benchmark(options)
    try:
        program = Program(_program_words(options), chosen_parts(options.only, options.skip))
    except ValueError as error:
        parser.error(str(error))
    if options.command == "run" and options.verify:
        from pyblasdnn._cli.verify import verify

        sys.exit(verify(program, options.report))
    elif options.command == "run":
        run(program, options.report)
    else:
        from pyblasdnn._cli.compare import compare

        sys.exit(compare(program, options.rounds, options.json))
