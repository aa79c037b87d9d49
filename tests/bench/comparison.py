"""lagwatch and its peers on one cluster, one after the other, and the tables that say how it went."""

import dataclasses
import math
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from bench import exporters
from bench.cost import Cost, NoResult, measure
from bench.options import Options
from bench.shapes import INTERVAL, Crowd, LargeCluster, Shape, built
from bench.tables import print_table

MB = 1e6

_lagwatch_costs: dict[Shape, Cost] = {}


class Comparison(NamedTuple):
    shape: Shape
    lagwatch: Cost
    peers: dict[str, Cost]
    failures: dict[str, str]


class Target(NamedTuple):
    what: str
    value: float
    limit: float
    at_least: bool = False


def compare(shape: Shape, kafka: LargeCluster, crowd: Crowd, options: Options) -> Comparison:
    ours = _lagwatch_costs[shape] = measure(exporters.lagwatch(), kafka, crowd, options.polls)
    # On a larger cluster than the reference a peer gets a longer interval, and is timed fewer times.
    stretch = math.ceil(shape.commits / 250_000)
    peers, failures = {}, {}
    for peer in exporters.peers(options):
        try:
            patient = dataclasses.replace(peer, interval=INTERVAL * stretch)
            peers[peer.name] = measure(patient, kafka, crowd, math.ceil(options.polls / stretch))
        except NoResult as failure:
            failures[peer.name] = str(failure)
    return Comparison(shape, ours, peers, failures)


def lagwatch_cost(shape: Shape, options: Options) -> Cost:
    """From an earlier part of this run, if one had that shape."""
    if shape not in _lagwatch_costs:
        with built(shape) as (kafka, crowd):
            _lagwatch_costs[shape] = measure(exporters.lagwatch(), kafka, crowd, options.polls)
    return _lagwatch_costs[shape]


def against_best_peer(comparison: Comparison, what: str, field: str, factor: float) -> list[Target]:
    """No target if no peer gave a result."""
    values = {name: getattr(cost, field) for name, cost in comparison.peers.items()}
    if not values:
        return []
    best = min(values, key=values.get)
    return [Target(f"{what}: {best} ÷ lagwatch", values[best] / getattr(comparison.lagwatch, field), factor, True)]


def print_costs(title: str, costs: Mapping[str, Cost], crowds_share: float | None = None) -> None:
    def row(cost: Cost) -> dict[str, str]:
        cells = {
            "CPU s": f"{cost.cpu:.3f}",
            "Peak MB": f"{cost.peak_memory / MB:,.0f}",
            "Scrape ms": f"{cost.scrape_seconds * 1000:,.1f}",
            "Poll s": f"{cost.poll_seconds:.2f}" if cost.poll_seconds else "",
            "Series": f"{cost.series:,}",
            "Page MB": f"{cost.page_bytes / MB:.2f}",
            "Requests": f"{cost.traffic.requests:,}",
            "Kafka MB": f"{(cost.traffic.bytes_in + cost.traffic.bytes_out) / MB:.2f}",
        }
        if crowds_share is not None:
            cells["Broker CPU s"] = f"{cost.broker_cpu - crowds_share * cost.seconds:.2f}"
        return cells | {"Load": f"{cost.load:.1f}"}

    rows = [{"": name} | row(cost) for name, cost in costs.items()]
    print_table(title, list(rows[0]), (cells.values() for cells in rows))


def print_comparison(comparison: Comparison, crowds_share: float | None = None) -> None:
    print_costs(str(comparison.shape), {"lagwatch": comparison.lagwatch} | comparison.peers, crowds_share)
    for name, failure in comparison.failures.items():
        print(f"\n{name} was not timed: {failure}.", flush=True)


def print_targets(targets: Iterable[Target]) -> None:
    def row(target: Target) -> list[str]:
        met = target.value >= target.limit if target.at_least else target.value <= target.limit
        limit = f"{'≥' if target.at_least else '≤'} {target.limit:g}"
        return [target.what, f"{target.value:,.2f}", limit, "met" if met else "MISSED"]

    print_table("Targets", ["", "Measured", "Target", ""], map(row, targets))
