"""One of three brokers is in trouble, and the others' numbers must not suffer."""

import socket

import pytest

from rig import Cluster, KafkaError, eventually, free_port, wait_until

OFFSETS = "__consumer_offsets"
GROUPS = [f"group-{number}" for number in range(6)]  # Two on each coordinator.
VICTIM = 1  # The broker that a client is likeliest to rely on.
# No resolver looks up a label of over 63 characters, so this fails without a query leaving the machine.
NAMELESS = "x" * 64 + ".invalid"


@pytest.fixture(scope="module")
def cluster():
    """Each partition of `orders` has one replica, and the last is on the victim."""
    kafka = Cluster(3, properties={"broker.session.timeout.ms": 4000})
    kafka.controllers = [kafka.broker(3)]
    kafka.internal_bootstrap = kafka.broker(3).address("INTERNAL")
    with kafka:
        kafka.create_topic("orders", placement=[[2], [3], [VICTIM]])
        kafka.produce("orders", 50, partition=None)
        # Twice: a follower that becomes coordinator may not yet count the last write as replicated.
        for _ in range(2):
            kafka.commit_many({group: dict.fromkeys(kafka.partitions("orders"), 8) for group in GROUPS})
        yield kafka


@pytest.fixture
def kafka(cluster):
    mend(cluster)
    place_coordinators(cluster)
    return cluster


def mend(kafka):
    victim = kafka.broker(VICTIM)
    victim.thaw()
    if victim.advertised["PLAINTEXT"] != victim.address():
        victim.advertised["PLAINTEXT"] = victim.address()
        victim.stop()
    if not victim.process.running:
        victim.start()


def place_coordinators(kafka, shift=0):
    replicas = [[(index + shift + rank) % 3 + 1 for rank in range(3)] for index in range(3)]
    kafka.reassign({(OFFSETS, index): brokers for index, brokers in enumerate(replicas)})

    def placed():
        kafka.elect_preferred_leaders()
        found = [(partition["leader"], len(partition["isr"])) for partition in kafka.describe_topic(OFFSETS)]
        assert found == [(brokers[0], 3) for brokers in replicas]
        assert len(kafka.groups()) == len(GROUPS)

    eventually(placed, tolerate=(AssertionError, KafkaError))


def all_is_well(kafka):
    lags = {index: end - 8 for index, end in enumerate(kafka.offsets("orders"))}

    def check(page):
        assert page.by("id", "lagwatch_broker_up") == {"1": 1, "2": 1, "3": 1}
        for group in GROUPS:
            assert (page.group(group).lags("orders"), page.group(group).flags("orders")) == (lags, {})

    return check


def coordinated_elsewhere(kafka):
    groups = [group for group in GROUPS if kafka.describe_group(group)["coordinator"] != VICTIM]
    assert len(groups) == 4
    return groups


def assert_others_stay_fresh(kafka, lagwatch, groups, ends):
    for grown in (1, 2, 3):
        for partition in (0, 1):
            # An idempotent producer asks any broker for its id, and could pick the victim.
            kafka.produce("orders", 1, partition=partition, properties={"enable.idempotence": False})
        page = lagwatch.wait_polls()
        assert page.value("lagwatch_up") == 1
        for group in groups:
            lags = page.group(group).lags("orders")
            assert (lags.get(0), lags.get(1)) == (ends[0] + grown - 8, ends[1] + grown - 8)
            assert page.group(group).flags("orders") == {"unknown": 1}
    assert page.by("id", "lagwatch_broker_up") == {"1": 0, "2": 1, "3": 1}
    assert page.value("kafka_topic_unknown_partitions", topic="orders") == 1


def assert_log_names_the_victim(lagwatch, address):
    assert any(f" id={VICTIM} address={address}" in line for line in lagwatch.complaints())
    assert len(lagwatch.log.splitlines()) < 40


@pytest.mark.parametrize("harm", ["kill", "freeze"])
def test_broker_that_goes_silent(kafka, start_lagwatch, harm):
    groups, ends = coordinated_elsewhere(kafka), kafka.offsets("orders")
    lagwatch = start_lagwatch(kafka, "--poll.stale-after=1h")
    lagwatch.eventually(all_is_well(kafka))

    with lagwatch.watching(lambda page: all(page.group(g).lags("orders").get(2) == ends[2] - 8 for g in GROUPS)):
        getattr(kafka.broker(VICTIM), harm)()
        assert_others_stay_fresh(kafka, lagwatch, groups, ends)
        assert_log_names_the_victim(lagwatch, kafka.broker(VICTIM).address())

        # Once the cluster has fenced it, its groups have new coordinators and are fresh again.
        lagwatch.eventually(lambda page: all(page.group(g).flags("orders") == {"unknown": 1} for g in GROUPS))

        mend(kafka)
        lagwatch.eventually(all_is_well(kafka))


def test_fenced_coordinator_without_a_successor_is_waited_for_only_once(kafka, start_lagwatch):
    orphans = set(GROUPS) - set(coordinated_elsewhere(kafka))
    kafka.reassign({(OFFSETS, 0): [VICTIM]})
    wait_until(lambda: kafka.describe_topic(OFFSETS)[0]["replicas"] == [VICTIM], "the other replicas to go")
    running = [
        start_lagwatch(kafka, "--poll.timeout=3s", "--poll.stale-after=1h", *options, interval="100ms")
        for options in ([], [f"--group={group}" for group in GROUPS])
    ]
    for lagwatch in running:
        lagwatch.eventually(all_is_well(kafka))

    kafka.broker(VICTIM).freeze()
    try:
        for lagwatch in running:
            lagwatch.wait_for("kafka_brokers", 2)
            # These would take a minute and a half if each waited for the victim.
            page = lagwatch.wait_polls(30, timeout=45)
            unknown = page.by("consumergroup", "kafka_consumergroup_flagged_partitions", reason="unknown")
            assert unknown == {group: 3 if group in orphans else 1 for group in GROUPS}
    finally:
        mend(kafka)
    for lagwatch in running:
        lagwatch.eventually(all_is_well(kafka))


@pytest.mark.parametrize("fault", ["closed", "nameless", "mute"])
def test_broker_that_advertises_a_bad_address(cluster, start_lagwatch, fault):
    """The cluster thinks this broker well, so it stays a leader and a coordinator for good."""
    kafka = cluster  # Not mended first, as it is restarted anyway.
    with socket.socket() as mute:
        port = free_port()
        if fault == "mute":
            mute.bind(("127.0.0.1", port))
            mute.listen()
        address = f"{NAMELESS if fault == 'nameless' else '127.0.0.1'}:{port}"
        kafka.broker(VICTIM).advertised["PLAINTEXT"] = address
        kafka.broker(VICTIM).restart()
        place_coordinators(kafka)
        groups, ends = coordinated_elsewhere(kafka), kafka.offsets("orders")

        lagwatch = start_lagwatch(f"{address},{kafka.broker(2).address()}", "--poll.timeout=2s", interval="100ms")
        lagwatch.wait_for("lagwatch_up", 1)
        assert_others_stay_fresh(kafka, lagwatch, groups, ends)
        assert_log_names_the_victim(lagwatch, address)
        # These would take a minute if each waited for the victim.
        lagwatch.wait_polls(30, timeout=30)

    if fault == "mute":  # Once is enough, as each restart takes seconds.
        mend(kafka)
        lagwatch.eventually(all_is_well(kafka))


def test_partition_without_a_leader_is_unknown_and_delays_no_other(kafka, start_lagwatch):
    ends = kafka.offsets("orders")
    kafka.broker(VICTIM).stop()
    eventually(lambda: kafka.committed(GROUPS[0]) and kafka.groups(), tolerate=KafkaError)

    # A poll that waited for the partition would not end within the test's limits.
    lagwatch = start_lagwatch(kafka.broker(2).address(), "--poll.timeout=5m", "--poll.stale-after=1h")
    lagwatch.eventually(lambda page: all(page.group(group).lags("orders") for group in GROUPS))
    assert_others_stay_fresh(kafka, lagwatch, GROUPS, ends)

    page = lagwatch.metrics()
    seen = page.group(GROUPS[0])
    assert set(seen.lags("orders")) == {0, 1}
    assert seen.value("lag_sum") == sum(seen.lags("orders").values())
    assert page.value("kafka_topic_partition_current_offset", topic="orders", partition=2) is None


@pytest.mark.parametrize("options", [[], [f"--group={group}" for group in GROUPS]], ids=["listed", "named"])
def test_moving_coordinators_drop_no_group(kafka, start_lagwatch, options):
    total = sum(kafka.offsets("orders")) - 3 * 8
    lagwatch = start_lagwatch(kafka, "--poll.stale-after=1h", *options, interval="100ms")
    lagwatch.eventually(all_is_well(kafka))

    def every_group_has_its_lag(page):
        assert page.by("consumergroup", "kafka_consumergroup_lag_sum") == dict.fromkeys(GROUPS, total)

    with lagwatch.watching(every_group_has_its_lag):
        for shift in range(1, 13):
            place_coordinators(kafka, shift)
            lagwatch.wait_polls(1)
    lagwatch.eventually(all_is_well(kafka))
