"""The reference with ten times the groups and commits, against the peers."""

from bench.comparison import against_best_peer, compare, print_comparison
from bench.options import Options
from bench.shapes import INTERVAL, SHAPES, built
from bench.shared_reference import plain_cost, release_reference
from bench.targets import Target


def run(options: Options) -> list[Target]:
    plain = plain_cost(options)
    release_reference()
    shape = SHAPES["tenfold"].scaled(options.scale)
    with built(shape) as (kafka, crowd):
        found = compare(shape, kafka, crowd, options)
    print_comparison(found)
    return [
        against_best_peer(found, "CPU", "cpu", 8),
        against_best_peer(found, "Memory", "peak_memory", 7),
        Target("CPU ÷ the reference's", found.lagwatch.cpu / plain.cpu, 12),
        Target("Memory ÷ the reference's", found.lagwatch.peak_memory / plain.peak_memory, 12),
        Target("Seconds a poll", found.lagwatch.poll_seconds, INTERVAL),
    ]
