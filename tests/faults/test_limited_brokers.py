"""Brokers that offer less than a current Apache Kafka does, or refuse for a while."""

import struct

import pytest

from rig import KAFKA_3, Cluster, run_lagwatch, wait_until
from rig.tap import Api, Tap

# The newest versions that Kafka 0.11 had of the five requests that lag needs.
BARE_MINIMUM = {Api.METADATA: 4, Api.LIST_GROUPS: 1, Api.FIND_COORDINATOR: 1, Api.OFFSET_FETCH: 3, Api.LIST_OFFSETS: 2}
WAYS_TO_WATCH = pytest.mark.parametrize(
    "options", [[], ["--group=billing", "--group=shipping"]], ids=["listed", "named"]
)


@pytest.fixture(scope="module")
def tapped():
    """Kafka 3, which still answers the old versions. `billing` has a member and `shipping` has none."""
    open_to_all = {
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "allow.everyone.if.no.acl.found": True,
    }
    kafka = Cluster(version=KAFKA_3, properties=open_to_all)
    with Tap(kafka.broker(1)) as tap, kafka:
        kafka.produce(kafka.create_topic("orders"), 50)
        kafka.commit_many({"billing": {("orders", 0): 8}, "shipping": {("orders", 0): 43}})
        kafka.consumer("billing", "orders", paused=True).wait_assigned()
        yield kafka, tap


@pytest.fixture
def kafka(tapped):
    return tapped[0]


@pytest.fixture
def tap(tapped):
    tapped[1].reset()
    return tapped[1]


def assert_lag_is_right_and_follows(kafka, lagwatch):
    for _ in range(2):
        kafka.produce("orders", 1)
        end = kafka.offsets("orders")[0]
        kafka.commit("shipping", {("orders", 0): end - 7})
        page = lagwatch.wait_polls()
        assert page.by("consumergroup", "kafka_consumergroup_lag_sum") == {"billing": end - 8, "shipping": 7}
        assert page.select("kafka_consumergroup_flagged_partitions") == []
    assert page.value("lagwatch_up") == 1
    assert len(lagwatch.complaints()) < 6
    return page


@WAYS_TO_WATCH
def test_old_request_versions_give_lag_and_members(kafka, tap, start_lagwatch, options):
    tap.offer(BARE_MINIMUM | {Api.DESCRIBE_GROUPS: 1, Api.FETCH: 5}, others=False)

    seen = assert_lag_is_right_and_follows(kafka, start_lagwatch(tap.address, *options)).group("billing")
    assert (seen.state, seen.value("members")) == ("stable", 1)


@WAYS_TO_WATCH
def test_five_requests_are_enough_for_lag(kafka, tap, start_lagwatch, options):
    tap.offer(BARE_MINIMUM, others=False)

    page = assert_lag_is_right_and_follows(kafka, start_lagwatch(tap.address, *options))
    assert (page.group("billing").state, page.group("billing").value("members")) == ("unknown", None)
    assert page.by("source", "lagwatch_rebalance_source").get("log", 0) == 0
    assert set(tap.requests) <= {*BARE_MINIMUM, Api.API_VERSIONS}


@WAYS_TO_WATCH
def test_hidden_offsets_topic_costs_only_the_exact_rebalance_count(kafka, start_lagwatch, tap, options):
    hidden = kafka.create_acl("User:*", "all", "topic", "__consumer_offsets", permission="deny")
    try:
        wait_until(lambda: "__consumer_offsets" not in kafka.topics(), "the topic to be hidden")
        page = assert_lag_is_right_and_follows(kafka, start_lagwatch(tap.address, *options))
    finally:
        kafka.delete_acl(hidden)
        wait_until(lambda: "__consumer_offsets" in kafka.topics(), "the topic to show again")
    assert page.group("billing").value("members") == 1
    assert page.value("lagwatch_rebalance_source", source="poll") == 1


@WAYS_TO_WATCH
@pytest.mark.parametrize("error", [14, 15, 16], ids=["loading", "unavailable", "not_coordinator"])
def test_refusing_coordinator_drops_no_group(kafka, tap, start_lagwatch, options, error):
    # A real one refuses for milliseconds. These versions have answers that are simple to write.
    tap.offer({Api.LIST_GROUPS: 0, Api.OFFSET_FETCH: 2}, others=True)
    lagwatch = start_lagwatch(tap.address, "--poll.stale-after=1h", "--poll.timeout=1s", *options)
    lags = lagwatch.eventually(lambda page: len(page.select("kafka_consumergroup_lag")) == 2).select(
        "kafka_consumergroup_lag"
    )

    with lagwatch.watching(lambda page: page.select("kafka_consumergroup_lag") == lags):
        tap.rewrite[Api.LIST_GROUPS] = lambda _: struct.pack(">hi", min(error, 15), 0)
        tap.rewrite[Api.OFFSET_FETCH] = lambda _: struct.pack(">ih", 0, error)
        kafka.commit("shipping", kafka.committed("shipping"))  # A group that is known to be quiet need not be asked.
        lagwatch.eventually(lambda page: page.group("shipping").flags("orders") == {"unknown": 1})
        lagwatch.wait_polls(1)
        del tap.rewrite[Api.LIST_GROUPS], tap.rewrite[Api.OFFSET_FETCH]
        lagwatch.eventually(lambda page: page.select("kafka_consumergroup_flagged_partitions") == [])
    assert_lag_is_right_and_follows(kafka, lagwatch)


@WAYS_TO_WATCH
def test_broker_that_knows_of_no_live_broker_is_an_outage_like_any_other(kafka, tap, start_lagwatch, options):
    """A real one answers so for a moment when it is fenced, as after a long pause."""

    def without_brokers(answer):
        # Metadata v4: a throttle time, then an array of (id, host, port, no rack).
        return answer[:4] + bytes(4) + answer[8 + struct.calcsize(">ih9sih") :]

    tap.offer({Api.METADATA: 4}, others=True)
    lagwatch = start_lagwatch(tap.address, "--poll.stale-after=1h", "--poll.timeout=500ms", *options)
    lagwatch.wait_for("kafka_consumergroup_lag_sum", 7, consumergroup="shipping")

    with lagwatch.watching(lambda page: page.group("shipping").value("lag_sum") == 7):
        assert tap.once_before(Api.LIST_OFFSETS, lambda: tap.rewrite.update({Api.METADATA: without_brokers})).wait(60)
        newcomer = start_lagwatch(tap.address, "--poll.timeout=500ms", *options)
        assert run_lagwatch("doctor", f"--kafka.server={tap.address}", "--poll.timeout=500ms", *options).returncode == 1
        lagwatch.wait_polls(4)
        del tap.rewrite[Api.METADATA]
        lagwatch.eventually(lambda page: page.select("kafka_consumergroup_flagged_partitions") == [])
    newcomer.wait_for("kafka_consumergroup_lag_sum", 7, consumergroup="shipping")
    assert_lag_is_right_and_follows(kafka, lagwatch)
