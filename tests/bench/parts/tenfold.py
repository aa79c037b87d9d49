"""The reference with ten times the groups and commits."""

from bench.comparison import Target, compare, lagwatch_cost, print_comparison, print_targets
from bench.options import Options
from bench.shapes import INTERVAL, REFERENCE, SHAPES, built


def run(options: Options) -> None:
    reference = lagwatch_cost(REFERENCE.scaled(options.scale), options)
    shape = SHAPES["tenfold"].scaled(options.scale)
    with built(shape) as (kafka, crowd):
        found = compare(shape, kafka, crowd, options)
    print_comparison(found)
    print_targets(
        [
            Target("CPU ÷ the reference's", found.lagwatch.cpu / reference.cpu, 12),
            Target("Memory ÷ the reference's", found.lagwatch.peak_memory / reference.peak_memory, 12),
            Target("Seconds a poll", found.lagwatch.poll_seconds, INTERVAL),
        ]
    )
