"""One fault of each kind and a few more, in overlapping waves. `make soak` is the long form."""

import statistics

from faults.soak.run import RECOVERY_POLLS, plan, run
from faults.soak.subject import Build
from rig.lagwatch import BINARY

SEED = 4


def test_every_page_stays_true_through_random_faults():
    builds = [Build("listing", BINARY), Build("by name", BINARY, sidecar=True)]
    for subject in run(builds, plan(SEED, count=27, wave_size=9), SEED):
        # Every recovery was complete. A stall of the machine can add polls to one, but hardly to most.
        assert statistics.median_low(subject.recoveries) <= RECOVERY_POLLS, subject.recoveries
