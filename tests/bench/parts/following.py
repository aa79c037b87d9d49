"""What it costs to follow __consumer_offsets at 20,000 commits a second."""

import time

from bench import exporters
from bench.comparison import MB, print_costs
from bench.cost import measure
from bench.options import Options
from bench.shapes import Shape, built
from bench.targets import Target

SHAPE = Shape(topics=50, partitions_per_topic=20, groups=1000, topics_per_group=1, live_percent=100, members=1)


def run(options: Options) -> list[Target]:
    shape, costs = SHAPE.scaled(options.scale), {}
    with built(shape) as (kafka, crowd):
        # The rate is worth stating only if the brokers can take it.
        crowd.move(1)
        began, done = time.monotonic(), crowd.commits_done()
        time.sleep(5)
        rate = (crowd.commits_done() - done) / (time.monotonic() - began)
        for source in ("log", "poll"):
            exporter = exporters.lagwatch(f"--rebalances.source={source}")
            costs[f"--rebalances.source={source}"] = measure(exporter, kafka, crowd, options.polls, period=1)
    print_costs(f"{rate:,.0f} commits a second, {shape.partitions_per_topic} in a request", costs)
    log, poll = costs.values()
    cores, received = (log.cpu - poll.cpu) / log.seconds, (log.traffic.bytes_out - poll.traffic.bytes_out) / log.seconds
    print(f"\nFollowing takes {cores:.2%} of a core and {received / MB:.2f} MB a second.", flush=True)
    return []
