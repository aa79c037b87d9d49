"""lagwatch and its peers on one cluster, one after the other, and the tables that say how it went."""

import dataclasses
import math
from collections.abc import Mapping
from typing import NamedTuple

from bench import exporters
from bench.cost import Cost, measure
from bench.options import Options
from bench.running import NoResult
from bench.shapes import INTERVAL, Crowd, LargeCluster, Shape, built
from bench.tables import print_table
from bench.targets import Target

MB = 1e6


class Comparison(NamedTuple):
    shape: Shape
    lagwatch: Cost
    peers: dict[str, Cost]
    failures: dict[str, str]


def compare(shape: Shape, kafka: LargeCluster, crowd: Crowd, options: Options, ours: Cost | None = None) -> Comparison:
    """ours: lagwatch's cost, if it has been measured on this cluster already."""
    ours = ours or measure(exporters.lagwatch(), kafka, crowd, options.polls)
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
    with built(shape) as (kafka, crowd):
        return measure(exporters.lagwatch(), kafka, crowd, options.polls)


def best_peer(comparison: Comparison, field: str) -> str | None:
    return min(comparison.peers, key=lambda name: getattr(comparison.peers[name], field), default=None)


def against_best_peer(comparison: Comparison, what: str, field: str, factor: float) -> Target:
    best = best_peer(comparison, field)
    ratio = getattr(comparison.peers[best], field) / getattr(comparison.lagwatch, field) if best else None
    return Target(f"{what}: {best or 'peer'} ÷ lagwatch", ratio, factor, at_least=True)


def print_costs(title: str, costs: Mapping[str, Cost]) -> None:
    def row(name: str, cost: Cost) -> dict[str, str]:
        return {
            "": name,
            "CPU s": f"{cost.cpu:.4f}" if cost.cpu < 0.1 else f"{cost.cpu:.3f}",
            "Peak MB": f"{cost.peak_memory / MB:,.0f}",
            "Scrape ms": f"{cost.scrape_seconds * 1000:,.1f}",
            "Poll s": f"{cost.poll_seconds:.2f}" if cost.poll_seconds else "",
            "Series": f"{cost.series:,}",
            "Page MB": f"{cost.page_bytes / MB:.2f}",
            "Requests": f"{cost.traffic.requests:,}",
            "Fetches": f"{cost.traffic.fetches:,}",
            "Kafka MB": f"{cost.traffic.bytes / MB:.2f}",
            "Load": f"{cost.load:.1f}",
        }

    rows = [row(name, cost) for name, cost in costs.items()]
    print_table(title, list(rows[0]), (cells.values() for cells in rows))


def print_comparison(comparison: Comparison, variants: Mapping[str, Cost] | None = None) -> None:
    print_costs(str(comparison.shape), {"lagwatch": comparison.lagwatch, **(variants or {}), **comparison.peers})
    for name, failure in comparison.failures.items():
        print(f"\n{name} was not timed: {failure}.", flush=True)
