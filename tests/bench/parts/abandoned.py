"""50,000 small groups, most of them abandoned, against the peers."""

from bench import exporters
from bench.api import print_api_times
from bench.comparison import against_best_peer, compare, print_comparison
from bench.cost import measure
from bench.options import Options
from bench.shapes import SHAPES, built
from bench.targets import Target

# By default the groups become `stopped` only after the measurement, and each then holds a diagnosis as well.
ALL_STOPPED = "--status.stall-after=15s"


def run(options: Options) -> list[Target]:
    shape = SHAPES["abandoned"].scaled(options.scale)
    with built(shape) as (kafka, crowd):
        found = compare(shape, kafka, crowd, options)
        stopped = measure(exporters.lagwatch(ALL_STOPPED), kafka, crowd, options.polls)
        print_comparison(found, {f"lagwatch {ALL_STOPPED}": stopped})
        print_api_times(str(shape), kafka, crowd)
    return [
        against_best_peer(comparison, f"{what}{when}", field, factor)
        for when, comparison in (("", found), (" once they are stopped", found._replace(lagwatch=stopped)))
        for what, field, factor in (("CPU", "cpu", 8), ("Memory", "peak_memory", 10))
    ]
