"""One group watched by name, in the reference cluster and in one a twentieth of its size."""

from concurrent.futures import ThreadPoolExecutor

from bench import exporters
from bench.comparison import MB, print_costs
from bench.cost import measure
from bench.options import Options
from bench.shapes import REFERENCE, built, group_name
from bench.shared_reference import reference
from bench.targets import Target

# Fetches of the offsets log are paced by the clock, so their number varies a little.
MOST_GROWTH = 1.2


def run(options: Options) -> list[Target]:
    group, whole, twentieth = group_name(0), REFERENCE.scaled(options.scale), REFERENCE.scaled(options.scale / 20)
    sidecar = exporters.lagwatch(f"--group={group}")
    larger = reference(options.scale)
    # A sidecar's work is so slight that both can be measured at once.
    with built(twentieth) as smaller, ThreadPoolExecutor() as pool:
        large, small = pool.map(lambda on: measure(sidecar, *on, options.polls, group=group), [larger, smaller])
    print_costs("One group by name", {f"of {twentieth.groups:,} groups": small, f"of {whole.groups:,} groups": large})
    return [
        Target("Peak MB", large.peak_memory / MB, 20),
        Target("Requests in 20 times the cluster", large.traffic.requests / small.traffic.requests, MOST_GROWTH),
    ]
