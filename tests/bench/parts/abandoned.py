"""50,000 small groups, most of them abandoned, against the peers."""

from bench.api import print_api_times
from bench.comparison import against_best_peer, compare, print_comparison
from bench.options import Options
from bench.shapes import SHAPES, built
from bench.targets import Target


def run(options: Options) -> list[Target]:
    shape = SHAPES["abandoned"].scaled(options.scale)
    with built(shape) as (kafka, crowd):
        found = compare(shape, kafka, crowd, options)
        print_comparison(found)
        print_api_times(str(shape), kafka, crowd)
    return [against_best_peer(found, "CPU", "cpu", 8), against_best_peer(found, "Memory", "peak_memory", 10)]
