"""What each kind of incident in incidents.cc must raise."""

from dataclasses import dataclass

MINUTE = 60

STOPPED = "LagwatchConsumerStopped"
STALLED = "LagwatchConsumerStalled"
BLOCKED = "LagwatchConsumerBlocked"
MISSING = "LagwatchGroupMissing"
REBALANCE_STUCK = "LagwatchRebalanceStuck"
LOST = "LagwatchDataLost"
NEARLY_LOST = "LagwatchDataLossNear"
SKIPPED = "LagwatchOffsetsSkipped"
CRASH_LOOP = "LagwatchCrashLoop"
FALLING_BEHIND = "LagwatchConsumerFallingBehind"
LATE = "LagwatchConsumerLate"
STORM = "LagwatchRebalanceStorm"
DIGEST = "LagwatchInactiveGroups"
BLIND = {"LagwatchDown", "LagwatchStale"}

# These state a particular fact, so they are false in an incident of another kind. Any other alert may come
# along with any incident.
SPECIFIC = {BLOCKED, MISSING, REBALANCE_STUCK, LOST, NEARLY_LOST, SKIPPED, CRASH_LOOP}

# A job may raise these as warnings until it has been seen to pause and come back.
PAUSE_WARNINGS = {STOPPED, STALLED, LATE}


def linger(alert: str) -> int:
    """How long an alert may go on after its group has caught up. Those that tell of past events may stay longer."""
    return (60 if alert in {LOST, SKIPPED} else 30 if alert in {CRASH_LOOP, STORM} else 15) * MINUTE


@dataclass(frozen=True)
class Expectation:
    alerts: set[str]  # One of these must fire in time, and then until the incident is mended.
    severity: str = "critical"
    also_true: frozenset[str] = frozenset()
    momentary: bool = False  # It is over within a poll or two, and leaves no trace in Kafka.


_NEAR = frozenset({NEARLY_LOST})
_NEAR_OR_SKIPPED = frozenset({NEARLY_LOST, SKIPPED})

EXPECTATIONS = {
    "members die": Expectation({STOPPED}),
    "job misses its turn": Expectation({STOPPED}),
    "members hang": Expectation({STALLED}),
    "stuck partition": Expectation({STALLED}),
    "stuck partition, no members": Expectation({STALLED, STOPPED}),
    "stuck member": Expectation({STALLED}),
    "stuck partition, no commit": Expectation({STALLED}),
    "unread partitions": Expectation({STALLED, STOPPED}),
    "unread partitions, no members": Expectation({STALLED, STOPPED}),
    "readers of one topic die": Expectation({STOPPED}),
    "hanging transaction": Expectation({BLOCKED}),
    "replay loop": Expectation({STALLED}),
    "stuck rebalance": Expectation({REBALANCE_STUCK}),
    "slow consumer": Expectation({FALLING_BEHIND, LATE}, "warning"),
    "crash loop": Expectation({CRASH_LOOP}, "warning"),
    "group deleted": Expectation({MISSING}),
    "near loss by time": Expectation({NEARLY_LOST}),
    "near loss by size": Expectation({NEARLY_LOST}),
    "loss while stuck": Expectation({LOST}, also_true=_NEAR),
    "loss while slow": Expectation({LOST}, also_true=_NEAR, momentary=True),
    "loss and reset to the end": Expectation({LOST}, also_true=_NEAR_OR_SKIPPED, momentary=True),
    "stopped and moved to the end": Expectation({SKIPPED}, "warning", momentary=True),
    "member seeks to the end": Expectation({SKIPPED}, "warning", momentary=True),
}
