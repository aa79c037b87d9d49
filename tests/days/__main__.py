"""Judges lagwatch's alerts on simulated clusters. Fails if any is missed, late, broken off or false."""

import argparse
import functools
import os
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from days.generator import Cluster
from days.judge import Verdict
from days.report import print_verdict
from days.trial import explain, try_cluster
from rig.prometheus import PROMTOOL


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m days", description=__doc__)
    parser.add_argument("--seed", type=int, default=1, help="of the first cluster; the others count up from it")
    parser.add_argument("--clusters", type=int, default=1)
    parser.add_argument("--slice", action="store_true", help="four eventful hours of each cluster, as in CI")
    parser.add_argument("--step", type=int, choices=[15, 30], default=Cluster.step, help="seconds between scrapes")
    parser.add_argument("--rules", type=Path, default=Cluster.rules)
    parser.add_argument("--jobs", type=int, default=os.process_cpu_count())
    parser.add_argument("--explain", metavar="GROUP", help="print one group's statuses, incidents and alerts instead")
    parser.add_argument("--no-alerts", action="store_true", help="with --explain: leave out alerts, which take longest")
    options = parser.parse_args()
    if options.clusters < 1:
        parser.error("--clusters must be at least 1")
    if PROMTOOL is None:
        parser.error("needs promtool; see .ci/run")
    seeds = range(options.seed, options.seed + options.clusters)
    clusters = [Cluster(seed, options.slice, options.step, options.rules) for seed in seeds]
    if options.explain:
        explain(None if options.no_alerts else PROMTOOL, clusters[0], options.explain)
        return 0

    total = Verdict()
    with ThreadPoolExecutor(options.jobs) as pool:
        for seed, verdict in zip(seeds, pool.map(functools.partial(try_cluster, PROMTOOL), clusters), strict=True):
            print(f"Seed {seed}: {len(verdict.failures)} failures", file=sys.stderr)
            total.add(verdict)
    print_verdict(total)
    if total.failures:
        flags = f"{'--slice ' if options.slice else ''}--seed=SEED --explain=GROUP"
        print(f"\nTo look into a failure: PYTHONPATH=tests python -m days {flags}")
    return 1 if total.failures else 0


if __name__ == "__main__":
    sys.exit(main())
