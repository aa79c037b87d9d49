"""The reference with 70 ms added to each round trip."""

import contextlib

from bench import exporters
from bench.comparison import Target, print_costs, print_targets
from bench.cost import measure
from bench.options import Options
from bench.shapes import REFERENCE, LargeCluster
from rig.link import Link


def run(options: Options) -> None:
    shape = REFERENCE.scaled(options.scale)
    kafka = LargeCluster()
    with contextlib.ExitStack() as running:
        links = [running.enter_context(Link(broker)) for broker in kafka.brokers]
        for link in links:
            link.round_trip = 0.07
        crowd = running.enter_context(kafka).populate(shape)
        servers = ",".join(link.address for link in links)
        cost = measure(exporters.lagwatch(), kafka, crowd, options.polls, servers=servers)
    print_costs(f"{shape}, 70 ms away", {"lagwatch": cost})
    print_targets([Target("Seconds a poll", cost.poll_seconds, 2)])
