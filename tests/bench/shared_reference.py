"""The reference cluster, built once for all the parts that use it."""

import contextlib
import functools

from bench import exporters
from bench.cost import Cost, measure
from bench.options import Options
from bench.shapes import REFERENCE, Crowd, LargeCluster, built
from bench.targets import Target

_running = contextlib.ExitStack()
_plain_costs: dict[float, Cost] = {}  # By scale.


@functools.cache
def reference(scale: float) -> tuple[LargeCluster, Crowd]:
    return _running.enter_context(built(REFERENCE.scaled(scale)))


def release_reference() -> None:
    reference.cache_clear()
    _running.close()


def plain_cost(options: Options) -> Cost:
    """lagwatch's with its defaults, measured once in a run."""
    if options.scale not in _plain_costs:
        _plain_costs[options.scale] = measure(exporters.lagwatch(), *reference(options.scale), options.polls)
    return _plain_costs[options.scale]


def against_plain(cost: Cost, plain: Cost) -> list[Target]:
    return [Target("CPU ÷ the plain reference's", cost.cpu / plain.cpu, 1.5)]
