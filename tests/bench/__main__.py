"""Runs the named parts of the benchmark, or all of them."""

import argparse
import importlib
import time
from pathlib import Path

from bench import parts
from bench.exporters import PEERS
from bench.options import Options
from bench.shared_reference import release_reference
from bench.targets import print_targets


def _peer(text: str) -> tuple[str, Path]:
    kind, _, path = text.partition("=")
    if kind not in PEERS or not Path(path).is_file():
        raise argparse.ArgumentTypeError(f"{text} is not KIND=PATH, with a program and one of {', '.join(PEERS)}")
    return kind, Path(path).absolute()


def _parser(summaries: dict[str, str]) -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="python -m bench",
        description=__doc__,
        epilog="parts:\n" + "\n".join(f"  {name:12}{summary}" for name, summary in summaries.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("parts", nargs="*", choices=list(summaries), metavar="PART")
    parser.add_argument("--peer", type=_peer, action="append", default=[], metavar="KIND=PATH", help="repeatable")
    parser.add_argument("--scale", type=float, default=1, help="multiplies topics and groups; in level, the polls")
    parser.add_argument("--polls", type=int, default=3, help="how many polls a figure is taken over")
    return parser


def main() -> None:
    modules = {name: importlib.import_module(f"bench.parts.{name}") for name in parts.ON_THE_REFERENCE + parts.OTHERS}
    given = _parser({name: module.__doc__.splitlines()[0] for name, module in modules.items()}).parse_args()
    chosen = [name for name in modules if name in given.parts or not given.parts]
    options, everything = Options(given.peer, given.scale, given.polls), []
    try:
        for name in chosen:
            began = time.monotonic()
            if name in parts.OTHERS:
                release_reference()
            if targets := modules[name].run(options):
                print_targets("Targets", targets)
                everything += [target._replace(what=f"{name}: {target.what}") for target in targets]
            print(f"\nThe part {name} took {time.monotonic() - began:.0f} s.", flush=True)
    finally:
        release_reference()
    if len(chosen) > 1 and everything:
        print_targets("All targets", everything)


main()
