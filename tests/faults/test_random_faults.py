"""One fault of each kind and a few more, in overlapping waves. `make soak` is the long form."""

import statistics

import pytest

from faults.soak import audit
from faults.soak.run import RECOVERY_POLLS, plan, run
from faults.soak.stage import Books, Bounds
from faults.soak.subject import Build
from rig.lagwatch import BINARY

SEED = 4


def test_every_page_stays_true_through_random_faults():
    builds = [Build("listing", BINARY, fake_clock=True), Build("by name", BINARY, sidecar=True)]
    for subject in run(builds, plan(SEED, count=27, wave_size=9), SEED):
        # Every recovery was complete. A stall of the machine can add polls to one, but hardly to most.
        assert statistics.median_low(subject.recoveries) <= RECOVERY_POLLS, subject.recoveries


def audit_page(end=20, commit=15, lag=5, unknown=0, seconds=1, rewinds=0):
    """The truth is an end of 20 and a commit of 15 on each partition. The arguments tell of the first."""
    labels = 'consumergroup="g",topic="ledger"'
    families = {
        "topic_partition_current_offset": ('topic="ledger"', [end, 20, 20]),
        "consumergroup_current_offset": (labels, [commit, 15, 15]),
        "consumergroup_lag": (labels, [lag, 5, 5]),
        "consumergroup_lag_sum": (labels, (lag or 0) + 10),
        "consumergroup_lag_seconds": (labels, seconds),
        "consumergroup_flagged_partitions": (labels + ',reason="unknown"', unknown),
        "consumergroup_rewinds_total": ('consumergroup="g"', rewinds),
        "consumergroup_rebalances_total": ('consumergroup="g"', 0),
    }
    text = ""
    for name, (pairs, values) in families.items():
        text += f"# TYPE kafka_{name} gauge\n"
        for partition, value in enumerate(values) if isinstance(values, list) else [("", values)]:
            text += "" if value is None else f'kafka_{name}{{{pairs},partition="{partition}"}} {value}\n'
    books = Books(Bounds([20] * 3, [20] * 3), {"g": Bounds([15] * 3, [15] * 3)})
    audit.check_truth(audit.read(text), ["g"], books, books, oldest=60)


@pytest.mark.parametrize(
    "lie",
    [{"end": 19}, {"end": 21}, {"commit": 14, "lag": 6}, {"lag": 4}, {"lag": None}, {"seconds": 3600}, {"rewinds": 1}],
    ids=str,
)
def test_audit_notices(lie):
    audit_page()
    audit_page(commit=14, lag=6, unknown=1)
    with pytest.raises(AssertionError):
        audit_page(**lie)
