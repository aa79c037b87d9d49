"""50,000 small groups, most of them abandoned, against the peers."""

from bench.comparison import against_best_peer, compare, print_comparison, print_targets
from bench.options import Options
from bench.shapes import SHAPES, built


def run(options: Options) -> None:
    shape = SHAPES["abandoned"].scaled(options.scale)
    with built(shape) as (kafka, crowd):
        found = compare(shape, kafka, crowd, options)
    print_comparison(found)
    print_targets(against_best_peer(found, "CPU", "cpu", 2) + against_best_peer(found, "Memory", "peak_memory", 2))
