"""The reference with its live groups on the consumer protocol."""

from bench.comparison import lagwatch_cost, print_costs
from bench.options import Options
from bench.shapes import SHAPES
from bench.shared_reference import against_plain, plain_cost, release_reference
from bench.targets import Target


def run(options: Options) -> list[Target]:
    plain = plain_cost(options)
    release_reference()
    shape = SHAPES["consumer"].scaled(options.scale)
    cost = lagwatch_cost(shape, options)
    print_costs(str(shape), {"classic protocol": plain, "consumer protocol": cost})
    return against_plain(cost, plain)
