"""Each cause, with its culprit, from real consumers on real Kafka. All the groups go wrong at once."""

import itertools
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from rig import Lagwatch

STALL_AFTER = 6  # Seconds.
POLLS_FOR_A_BASELINE = 45  # Three times that.
# Small fetches and polls, so that a slow member's partitions take turns as fast as the thresholds are short.
NIMBLE = {"max.poll.records": 2, "max.partition.fetch.bytes": 300}


class Groups:
    """One group for each cause, named after it. Each has its own topic, of the same name."""

    def __init__(self, kafka, prefix):
        self.kafka, self.prefix = kafka, prefix
        self.members, self.traffic = {}, {}

    def name(self, cause):
        return f"{self.prefix}-{cause}"

    def start(self):
        kafka = self.kafka
        # Traffic keeps to the partitions that it began with.
        self.hot_key = kafka.traffic(kafka.create_topic(self.name("hot_partition")), 0)
        kafka.grow_topic(self.name("hot_partition"), 4)
        for cause in ("slow_member", "slow_group", "producer_surge", "stuck_member", "stuck_group"):
            kafka.create_topic(self.name(cause), 4)
        for cause in ("stuck_partition", "undetermined"):
            kafka.create_topic(self.name(cause), 2)
        for cause in ("no_members", "unread_partition", "replay_loop", "open_transaction", "rebalancing"):
            kafka.create_topic(self.name(cause))

        for cause in ("slow_member", "slow_group", "producer_surge", "hot_partition"):
            self._serve(cause, 2, 24, rate=40, properties=NIMBLE)
        for cause in ("stuck_member", "stuck_group", "stuck_partition"):
            self._serve(cause, 2, 8)
        for cause in ("no_members", "replay_loop", "rebalancing"):
            self._serve(cause, 1, 8)
        self._serve("open_transaction", 1, 8, read_committed=True)
        self._serve("undetermined", 1, 0)
        unread = self.name("unread_partition")
        kafka.traffic(unread, 8)
        kafka.consumer(unread, assign=[(unread, 0)], commit_every=0.3)
        for cause, members in self.members.items():
            for member in members:
                member.wait_assigned(len(kafka.partitions(self.name(cause))) // len(members))

    def owner(self, cause, partition):
        [number] = [n for n, m in enumerate(self.members[cause]) if (self.name(cause), partition) in m.assignment()]
        return f"pod-{number}"

    def go_wrong(self):
        """Returns the culprits."""
        kafka, members = self.kafka, self.members
        culprits = {
            "slow_member": {"client_id": "pod-1"},
            "stuck_member": {"client_id": "pod-1"},
            "hot_partition": {"partition": "0", "client_id": self.owner("hot_partition", 0)},
            "stuck_partition": {"partition": "1", "client_id": self.owner("stuck_partition", 1)},
            "replay_loop": {"partition": "0", "client_id": "pod-0"},
            "undetermined": {"partition": "1", "client_id": "pod-0"},
            "unread_partition": {"partition": "1"},
            "open_transaction": {"partition": "0"},
        }
        self.hot_key.set_rate(100)
        self.traffic["producer_surge"].set_rate(200)
        for member in (members["slow_member"][1], *members["slow_group"]):
            member.set_rate(5)
        stuck = members["stuck_partition"][int(culprits["stuck_partition"]["client_id"][-1])]
        paused = [stuck, members["stuck_member"][1], *members["stuck_group"], *members["replay_loop"]]
        for member in [*paused, *members["undetermined"]]:
            member.pause()
        # With records on only one partition, a stuck member looks like a stuck partition.
        kafka.produce(self.name("undetermined"), 20, partition=1)
        members["no_members"][0].close()
        kafka.grow_topic(self.name("unread_partition"), 2)
        kafka.traffic(self.name("unread_partition"), 8)
        kafka.transactions().produce(self.name("open_transaction"), 5)
        members["rebalancing"][0].hang()
        kafka.consumer(self.name("rebalancing"), self.name("rebalancing"))
        return culprits

    def replay(self, until):
        offsets = itertools.cycle([10, 30, 50])
        while not until.wait(0.5):  # The application's rhythm.
            self.members["replay_loop"][0].commit({(self.name("replay_loop"), 0): next(offsets)})

    def _serve(self, cause, members, writes, **how):
        name = self.name(cause)
        self.members[cause] = [
            self.kafka.consumer(name, name, client_id=f"pod-{number}", commit_every=0.3, **how)
            for number in range(members)
        ]
        if writes:
            self.traffic[cause] = self.kafka.traffic(name, writes)


CAUSES = [
    "no_members",
    "stuck_partition",
    "stuck_member",
    "stuck_group",
    "unread_partition",
    "replay_loop",
    "open_transaction",
    "rebalancing",
    "slow_member",
    "hot_partition",
    "producer_surge",
    "slow_group",
    "undetermined",
]


def diagnoses(page, group):
    return [sample.labels for sample in page.select("kafka_consumergroup_diagnosis_info", consumergroup=group)]


@pytest.fixture(scope="module")
def trouble(shared_kafka, unique):
    """Yields lagwatch, the groups and their culprits."""
    with shared_kafka.scope():
        groups = Groups(shared_kafka, unique("why"))
        groups.start()
        options = [f"--status.{name}-after={STALL_AFTER}s" for name in ("stall", "blocked")]
        with Lagwatch(shared_kafka, f"--group.filter=^{groups.prefix}", *options) as lagwatch:

            def all_keep_up(page):
                for name in map(groups.name, CAUSES):
                    assert (page.group(name).status, diagnoses(page, name)) == ("ok", []), name
                    assert page.group(name).value("lag_seconds") is not None, name
                    assert page.group(name).value("lag_seconds") < 1, name

            lagwatch.wait_polls(POLLS_FOR_A_BASELINE)
            lagwatch.eventually(all_keep_up)
            culprits = groups.go_wrong()
            over = threading.Event()
            with ThreadPoolExecutor(1) as pool:
                replay = pool.submit(groups.replay, over)
                yield lagwatch, groups, culprits
                over.set()
                replay.result()
            groups.members["rebalancing"][0].resume()


def test_each_cause_is_told_with_its_culprit(trouble):
    lagwatch, groups, culprits = trouble

    def told(page, cause):
        name = groups.name(cause)
        expected = {"consumergroup": name, "cause": cause, **culprits.get(cause, {})}
        if cause not in ("no_members", "rebalancing"):
            expected["topic"] = name
        if "client_id" in expected:
            expected["client_host"] = "/127.0.0.1"
        assert diagnoses(page, name) == [expected]

    for cause in CAUSES:
        lagwatch.eventually(lambda page, cause=cause: told(page, cause))


def test_more_members_are_asked_for_only_where_they_would_help(trouble):
    lagwatch, groups, _ = trouble

    def needed(page, cause):
        return page.group(groups.name(cause)).value("consumers_needed")

    page = lagwatch.eventually(lambda page: needed(page, "producer_surge") == needed(page, "slow_group") == 4)
    for cause in ("slow_member", "hot_partition", "stuck_member", "stuck_group"):
        assert needed(page, cause) in (1, 2), cause
    assert needed(page, "no_members") == 1
