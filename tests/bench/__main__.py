"""Runs the named parts of the benchmark, or all of them."""

import argparse
import importlib
import pkgutil
from pathlib import Path

import bench.parts
from bench.exporters import PEERS
from bench.options import Options


def _peer(text: str) -> tuple[str, Path]:
    kind, _, path = text.partition("=")
    if kind not in PEERS or not Path(path).is_file():
        raise argparse.ArgumentTypeError(f"{text} is not KIND=PATH, with a program and one of {', '.join(PEERS)}")
    return kind, Path(path).absolute()


def main() -> None:
    names = [module.name for module in pkgutil.iter_modules(bench.parts.__path__)]
    parts = {name: importlib.import_module(f"bench.parts.{name}") for name in names}
    parser = argparse.ArgumentParser(
        prog="python -m bench",
        description=__doc__,
        epilog="parts:\n" + "\n".join(f"  {name:12}{part.__doc__.splitlines()[0]}" for name, part in parts.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    parser.add_argument("parts", nargs="*", choices=names, metavar="PART")
    parser.add_argument("--peer", type=_peer, action="append", default=[], metavar="KIND=PATH", help="repeatable")
    parser.add_argument("--scale", type=float, default=1, help="multiplies the size of each cluster")
    parser.add_argument("--polls", type=int, default=3, help="how many polls a figure is taken over")
    given = parser.parse_args()
    for name in given.parts or names:
        parts[name].run(Options(given.peer, given.scale, given.polls))


main()
