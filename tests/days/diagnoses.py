"""Judges lagwatch's diagnoses on simulated clusters. Fails under 95% right, or at 1% wrong.

An incident is scored once, by the diagnosis that is shown when its first message is due: after 30 seconds of trouble,
and five minutes more if the status is `falling_behind`. One that is never in trouble for so long has no alert.
"""

import argparse
import json
import os
import subprocess
import sys
from collections import Counter, defaultdict
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from bench.tables import print_table
from days.generator import GENERATOR

LEAST_RIGHT = 0.95
MOST_WRONG = 0.01
# More members would not help with these.
HINDRANCES = {
    "stuck_partition",
    "stuck_member",
    "stuck_group",
    "replay_loop",
    "open_transaction",
    "slow_member",
    "hot_partition",
}
_COLUMNS = ["scored", "right", "undetermined", "wrong", "ever wrong", "changed", "wrong in recovery", "no alert"]


@dataclass(frozen=True)
class Case:
    """One incident. What was said begins with the time in seconds, the status and the cause."""

    seed: int
    group: str
    began: int
    kind: str
    cause: str  # The true one.
    verdict: str  # "right", "undetermined", "wrong" or "no alert"
    said: str
    first_wrong: str  # In any poll until it was mended.
    wrong_in_recovery: str  # Another cause, while it caught up afterwards.
    changes: int  # From one cause or culprit to another.
    asked_for_more: bool  # `consumers_needed` rose above the members that it had.


def play(seed: int, traced: str = "-") -> list[str]:
    command = [GENERATOR, "--diagnoses", str(seed), traced]
    return subprocess.check_output(command, text=True).splitlines()


def cases_of(seed: int) -> list[Case]:
    return [Case(seed, **json.loads(line)) for line in play(seed)]


def tally(cases: Iterable[Case]) -> Counter[str]:
    counts = Counter()
    for case in cases:
        counts[case.verdict] += 1
        counts["scored"] += case.verdict != "no alert"
        counts["ever wrong"] += bool(case.first_wrong)
        counts["changed"] += case.changes > 0
        counts["wrong in recovery"] += bool(case.wrong_in_recovery)
        counts["asked for more"] += case.asked_for_more
    return counts


def print_cases(cases: list[Case]) -> None:
    by_cause = defaultdict(list)
    for case in cases:
        by_cause[case.cause].append(case)
    rows = [(cause, tally(own)) for cause, own in [*sorted(by_cause.items()), ("all", cases)]]
    columns = [*_COLUMNS, "asked for more"]
    print_table("Diagnoses", ["true cause", *columns], [[cause, *(row[c] for c in columns)] for cause, row in rows])


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m days.diagnoses", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="of the first cluster; the others count up from it")
    parser.add_argument("--clusters", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=os.process_cpu_count())
    parser.add_argument("--misses", action="store_true", help="list each incident that was not simply right")
    parser.add_argument("--explain", metavar="GROUP", help="print one group's statuses and diagnoses instead")
    options = parser.parse_args()
    if options.clusters < 1:
        parser.error("--clusters must be at least 1")
    if options.explain:
        lines = play(options.seed, traced=options.explain)
        print(*(line for line in lines if not line.startswith("{") or f'"{options.explain}"' in line), sep="\n")
        return 0

    seeds = range(options.seed, options.seed + options.clusters)
    with ThreadPoolExecutor(options.jobs) as pool:
        cases = [case for own in pool.map(cases_of, seeds) for case in own]
    for case in cases if options.misses else []:
        remarks = {
            case.verdict: case.said if case.verdict != "right" else "",
            "once wrong": case.first_wrong,
            "in recovery": case.wrong_in_recovery,
            "asked for more": "yes" if case.asked_for_more and case.cause in HINDRANCES else "",
        }
        for remark, text in remarks.items():
            if text:
                print(f"{case.seed} {case.group} {case.began} {case.kind} ({case.cause}), {remark}: {text}")
    print_cases(cases)
    total = tally(cases)
    right, wrong = total["right"] / total["scored"], total["wrong"] / total["scored"]
    print(f"\nRight: {right:.1%}. Wrong: {wrong:.2%}.")
    return 0 if right >= LEAST_RIGHT and wrong < MOST_WRONG else 1


if __name__ == "__main__":
    sys.exit(main())
