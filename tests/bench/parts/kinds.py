"""1,000 groups of each kind, on the same topics."""

import dataclasses

from bench.comparison import lagwatch_cost, print_costs
from bench.options import Options
from bench.shapes import SHAPES
from bench.targets import Target


def run(options: Options) -> list[Target]:
    shape = SHAPES["share"].scaled(options.scale)
    kinds = ("classic", "streams", "share")
    costs = {kind: lagwatch_cost(dataclasses.replace(shape, protocol=kind), options) for kind in kinds}
    print_costs(str(shape), costs)
    return [Target(f"CPU: {kind} ÷ classic", costs[kind].cpu / costs["classic"].cpu, 2) for kind in kinds[1:]]
