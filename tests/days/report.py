"""Prints a verdict."""

from collections import Counter
from collections.abc import Mapping

from bench.tables import print_table
from days.expectations import EXPECTATIONS
from days.judge import Verdict

_BY_KIND = ["incidents", "alerted", "missed", "late", "broken off", "lingered", "untrue", "not judged"]
_BY_WORKLOAD = ["false warnings", "false pages", "first-pause warnings"]


def _with_total(rows: Mapping[str, Counter[str]]) -> list[tuple[str, Counter[str]]]:
    return [*rows.items(), ("all", sum(rows.values(), Counter()))]


def print_verdict(verdict: Verdict) -> None:
    print(*verdict.failures, sep="\n")
    kinds = _with_total({kind: verdict.kinds[kind] for kind in EXPECTATIONS})
    print_table(
        "Incidents", ["kind", *_BY_KIND], [[kind, *(counts[key] for key in _BY_KIND)] for kind, counts in kinds]
    )
    rows = [
        [
            workload,
            *(f"{counts[key] / 86400:.1f}" for key in ("healthy seconds", "abandoned seconds")),
            *(counts[key] for key in _BY_WORKLOAD),
        ]
        for workload, counts in _with_total(verdict.workloads)
    ]
    print_table("Outside incidents", ["workload", "healthy group-days", "abandoned group-days", *_BY_WORKLOAD], rows)
