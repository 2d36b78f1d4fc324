"""The command line: `run` a script under the patch, or `bench`."""

import argparse
from pathlib import Path


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m pyblasdnn")
    commands = parser.add_subparsers(dest="command", required=True)

    run = commands.add_parser("run", help="run a script with `@` and np.matmul accelerated")
    run.add_argument("--report", action="store_true", help="end with a table of the calls")
    run.add_argument("script", type=Path)
    run.add_argument("arguments", nargs=argparse.REMAINDER)

    bench = commands.add_parser("bench", help="time every operation beside NumPy, SciPy and PyTorch")
    bench.add_argument("-k", "--filter", default="", help="a regular expression for family or case")
    bench.add_argument("--json", type=Path, help="also write the results to this file")
    bench.add_argument("--chart", type=Path, help="also draw them, as .svg or .png")
    bench.add_argument("--rounds", type=int, default=3, help="turns for each library (default 3)")
    bench.add_argument("--scaling", action="store_true", help="add 1 thread, ten times the size and peak memory")
    bench.add_argument("--programs", type=Path, help="also time the examples in this directory")

    options = parser.parse_args()
    if options.command == "run":
        from pyblasdnn._cli.run import run_script

        if not options.script.exists():
            parser.error(f"cannot open {options.script}")
        run_script(options.script, options.arguments, options.report)
    else:
        from pyblasdnn._cli.bench.command import benchmark

        benchmark(options)


if __name__ == "__main__":
    main()
