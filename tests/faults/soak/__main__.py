"""The long fault run, on the optimised program and under the sanitizers at once."""

import argparse
import collections
import random
import sys
from pathlib import Path

from bench.tables import print_table
from faults.soak.run import RECOVERY_POLLS, plan, run
from faults.soak.subject import Build, Subject
from rig.lagwatch import BINARY


def _summary(subject: Subject) -> list[object]:
    early, late = subject.early_and_late_usage()
    return [
        subject.build.name,
        subject.pages_checked,
        max(subject.recoveries),
        f"{subject.page.metrics.value('lagwatch_throttled_seconds_total') or 0:.0f}",
        f"{early.memory / 1e6:.1f}, {late.memory / 1e6:.1f}",
        f"{early.descriptors}, {late.descriptors}",
    ]


def main() -> int:
    parser = argparse.ArgumentParser(prog="python -m faults.soak", description=__doc__)
    parser.add_argument("--faults", type=int, default=500)
    parser.add_argument("--seed", type=int, default=random.randrange(10**6))
    parser.add_argument("--asan", type=Path, help="a build with ASan and UBSan")
    parser.add_argument("--tsan", type=Path, help="a build with TSan")
    options = parser.parse_args()
    builds = [Build("release", BINARY)]
    if options.asan:
        asan = Build("asan", options.asan, fake_clock=True)
        builds += [asan, asan._replace(name="asan, by name", sidecar=True)]
    if options.tsan:
        # libfaketime takes a lock in every reading of a clock, which would hide races from TSan.
        builds.append(Build("tsan", options.tsan))

    print(f"--seed={options.seed}")
    waves = plan(options.seed, options.faults, wave_size=12)
    subjects = run(builds, waves, options.seed)
    counts = collections.Counter(fault.inflict.__name__ for wave in waves for fault in wave)
    print_table(f"{counts.total()} faults in {len(waves)} waves", ["Fault", "Times"], counts.most_common())
    header = ["", "Pages checked", "Most polls to recover", "Throttled s", "MB early, late", "Descriptors early, late"]
    print_table("No rule was broken on any page", header, map(_summary, subjects))
    slow = [subject.build.name for subject in subjects if max(subject.recoveries) > RECOVERY_POLLS]
    if slow:
        print(f"\nFAILED: over {RECOVERY_POLLS} polls to recover: {', '.join(slow)}")
    return 1 if slow else 0


sys.exit(main())
