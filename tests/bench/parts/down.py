"""The reference with one of its three brokers dead and out of the cluster.

Nothing is replicated, so a third of the partitions have no leader, and a third of the groups no
coordinator. lagwatch saw them before, and goes on serving their last numbers under a flag.
"""

from bench import exporters
from bench.comparison import print_costs
from bench.cost import measure
from bench.options import Options
from bench.shapes import REFERENCE
from bench.shared_reference import against_plain, plain_cost, reference, release_reference
from bench.targets import Target

VICTIM = 3


def run(options: Options) -> list[Target]:
    plain = plain_cost(options)
    kafka, crowd = reference(options.scale)

    def kill() -> None:
        crowd.do_without(VICTIM)
        kafka.broker(VICTIM).kill()
        kafka.unregister_broker(VICTIM)

    cost = measure(exporters.lagwatch("--poll.stale-after=1h"), kafka, crowd, options.polls, harm=kill)
    release_reference()
    print_costs(str(REFERENCE.scaled(options.scale)), {"plain": plain, "a broker down": cost})
    return against_plain(cost, plain)
