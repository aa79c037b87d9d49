"""The reference with 70 ms added to each round trip."""

from bench import exporters
from bench.comparison import print_costs
from bench.cost import measure
from bench.options import Options
from bench.shapes import REFERENCE
from bench.shared_reference import reference
from bench.targets import Target


def run(options: Options) -> list[Target]:
    kafka, crowd = reference(options.scale)
    for link in kafka.links:
        link.round_trip = 0.07
    servers = ",".join(link.address for link in kafka.links)
    cost = measure(exporters.lagwatch(), kafka, crowd, options.polls, servers=servers)
    print_costs(f"{REFERENCE.scaled(options.scale)}, 70 ms away", {"lagwatch": cost})
    return [Target("Seconds a poll", cost.poll_seconds, 0.8)]
