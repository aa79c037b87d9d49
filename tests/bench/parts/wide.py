"""One group on 20,000 partitions, and on a quarter of that."""

from bench.comparison import compare, lagwatch_cost, print_comparison, print_costs
from bench.options import Options
from bench.shapes import SHAPES, built
from bench.targets import Target

# Linear cost gives 4 and quadratic cost 16. A quarter more allows for noise and caches.
MOST_GROWTH = 5


def run(options: Options) -> list[Target]:
    shape, quarter = SHAPES["wide"].scaled(options.scale), SHAPES["wide"].scaled(options.scale / 4)
    small = lagwatch_cost(quarter, options)
    print_costs(str(quarter), {"lagwatch": small})
    with built(shape) as (kafka, crowd):
        found = compare(shape, kafka, crowd, options)
    print_comparison(found)
    return [
        Target("CPU for 4 times the partitions", found.lagwatch.cpu / small.cpu, MOST_GROWTH),
        Target("Memory for 4 times the partitions", found.lagwatch.peak_memory / small.peak_memory, MOST_GROWTH),
    ]
