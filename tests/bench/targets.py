"""Figures held against their targets."""

from collections.abc import Iterable
from typing import NamedTuple

from bench.tables import print_table


class Target(NamedTuple):
    what: str
    value: float | None  # None for want of a peer.
    limit: float
    at_least: bool = False

    def row(self) -> list[str]:
        limit = f"{'≥' if self.at_least else '≤'} {self.limit:g}"
        if self.value is None:
            return [self.what, "", limit, "needs a peer"]
        met = self.value >= self.limit if self.at_least else self.value <= self.limit
        return [self.what, f"{self.value:,.2f}", limit, "met" if met else "MISSED"]


def print_targets(title: str, targets: Iterable[Target]) -> None:
    print_table(title, ["", "Measured", "Target", ""], map(Target.row, targets))
