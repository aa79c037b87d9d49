"""Judges an autoscaler that follows `consumers_needed`, on two simulated days of one group for each seed."""

import argparse
import itertools
import json
import os
import subprocess
import sys
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

from bench.tables import print_table
from days.generator import GENERATOR

TARGET = 300  # Seconds; the default.
HUNT = 30  # Minutes. To scale up so soon after scaling down, under the same load, is to hunt.
SETTLED = 60  # The last minutes of a step, in which nothing should change.


@dataclass(frozen=True)
class Minute:
    step: int  # The level of the load changes with this. Always 0 in a daily cycle.
    replicas: int
    fewest: int  # That would keep up if there were no noise.
    wait: float  # Of the oldest record, in seconds.


def play(seed: int) -> list[Minute]:
    lines = subprocess.check_output([GENERATOR, "--scaling", str(seed)], text=True).splitlines()
    return [Minute(**json.loads(line)) for line in lines]


def judge(minutes: list[Minute]) -> Counter[str]:
    counts = Counter(
        minutes=len(minutes),
        late=sum(minute.wait > TARGET for minute in minutes),
        replicas=sum(minute.replicas for minute in minutes),
        fewest=sum(minute.fewest for minute in minutes),
    )
    for _, rows in itertools.groupby(minutes, lambda minute: minute.step):
        step = list(rows)
        moves = [(at, b.replicas - a.replicas) for at, (a, b) in enumerate(itertools.pairwise(step))]
        changes = [(at, by) for at, by in moves if by]
        counts["ups"] += sum(by > 0 for _, by in changes)
        counts["downs"] += sum(by < 0 for _, by in changes)
        counts["hunts"] += sum(
            first < 0 < second and then - at <= HUNT for (at, first), (then, second) in itertools.pairwise(changes)
        )
        if len(step) < len(minutes):
            counts["steps"] += 1
            counts["settled"] += all(at < len(step) - SETTLED for at, _ in changes)
            counts["from zero"] += step[0].replicas == 0 < step[-1].replicas
            counts["left stopped"] += step[-1].replicas == 0 < step[-1].fewest
    return counts


def _row(name: str, counts: Counter[str]) -> list[object]:
    days = counts["minutes"] / 1440
    return [
        name,
        f"{days:.0f}",
        f"{1 - counts['late'] / counts['minutes']:.2%}",
        f"{(counts['ups'] + counts['downs']) / days:.1f}",
        counts["hunts"],
        f"{counts['settled']} of {counts['steps']}",
        f"{counts['from zero']} of {counts['from zero'] + counts['left stopped']}",
        f"{counts['replicas'] / counts['fewest']:.2f}",
    ]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m days.scaling", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="of the first group; the others count up from it")
    parser.add_argument("--groups", type=int, default=2)
    parser.add_argument("--jobs", type=int, default=os.process_cpu_count())
    parser.add_argument("--explain", action="store_true", help="print each change of the first group's size instead")
    options = parser.parse_args()
    if options.groups < 2:
        parser.error("--groups must be at least 2: one for steps, and one for daily cycles")
    if options.explain:
        for at, (before, minute) in enumerate(itertools.pairwise(play(options.seed)), 1):
            if (before.replicas, before.step) != (minute.replicas, minute.step):
                print(f"{at // 60}:{at % 60:02} {minute}")
        return 0

    with ThreadPoolExecutor(options.jobs) as pool:
        runs = list(pool.map(lambda seed: judge(play(seed)), range(options.seed, options.seed + options.groups)))
    loads = {"steps": [run for run in runs if run["steps"]], "daily cycle": [run for run in runs if not run["steps"]]}
    print_table(
        "Scaling",
        ["load", "days", "within target", "changes a day", "hunts", "settled", "back from zero", "pods / fewest"],
        [_row(name, sum(own, Counter())) for name, own in loads.items()],
    )
    return 0


if __name__ == "__main__":
    sys.exit(main())
