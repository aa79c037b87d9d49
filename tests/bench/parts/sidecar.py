"""One group watched by name, in the reference cluster and in one a twentieth of its size."""

from bench import exporters
from bench.comparison import MB, Target, print_costs, print_targets
from bench.cost import measure
from bench.options import Options
from bench.shapes import REFERENCE, built, group_name

# Fetches of the offsets log are paced by the clock, so their number varies a little.
MOST_GROWTH = 1.2


def run(options: Options) -> None:
    group, costs = group_name(0), {}
    for shape in (REFERENCE.scaled(options.scale / 20), REFERENCE.scaled(options.scale)):
        with built(shape) as (kafka, crowd):
            sidecar = exporters.lagwatch(f"--group={group}")
            costs[f"of {shape.groups:,} groups"] = measure(sidecar, kafka, crowd, options.polls, group=group)
    print_costs("One group by name", costs)
    small, large = costs.values()
    print_targets(
        [
            Target("Peak MB", large.peak_memory / MB, 25),
            Target("Requests in 20 times the cluster", large.traffic.requests / small.traffic.requests, MOST_GROWTH),
        ]
    )
