"""Brokers that offer less than a current Apache Kafka does, or refuse for a while."""

import struct

import pytest

from rig import KAFKA_3, run_lagwatch, wait_until
from rig.messages import without_brokers
from rig.tap import Api, TappedCluster

# The newest versions that Kafka 0.11 had of the four requests that lag needs.
BARE_MINIMUM = {Api.METADATA: 4, Api.LIST_GROUPS: 1, Api.OFFSET_FETCH: 3, Api.LIST_OFFSETS: 2}
KAFKA_1_0 = {
    Api.FETCH: 6,
    Api.LIST_OFFSETS: 2,
    Api.METADATA: 5,
    Api.OFFSET_FETCH: 3,
    Api.FIND_COORDINATOR: 1,
    Api.DESCRIBE_GROUPS: 1,
    Api.LIST_GROUPS: 1,
    Api.API_VERSIONS: 1,
    Api.OFFSET_FOR_LEADER_EPOCH: 0,
    Api.DESCRIBE_CONFIGS: 0,
}
WAYS_TO_WATCH = pytest.mark.parametrize(
    "options", [[], ["--group=billing", "--group=shipping"]], ids=["listed", "named"]
)


@pytest.fixture(scope="module")
def shared_tapped():
    """Kafka 3, which still answers the old versions. `billing` has a member and `shipping` has none."""
    open_to_all = {
        "authorizer.class.name": "org.apache.kafka.metadata.authorizer.StandardAuthorizer",
        "allow.everyone.if.no.acl.found": True,
    }
    with TappedCluster(version=KAFKA_3, properties=open_to_all) as kafka:
        kafka.produce(kafka.create_topic("orders"), 50)
        kafka.commit_many({"billing": {("orders", 0): 8}, "shipping": {("orders", 0): 43}})
        kafka.consumer("billing", "orders", paused=True).wait_assigned()
        yield kafka


@pytest.fixture
def kafka(tapped):
    return tapped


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
def test_versions_of_kafka_1_0_give_lag_seconds_members_and_the_log(kafka, tap, start_lagwatch, options):
    tap.offer(KAFKA_1_0, others=False)
    lagwatch = start_lagwatch(kafka, *options)

    seen = assert_lag_is_right_and_follows(kafka, lagwatch).group("billing")
    assert (seen.state, seen.value("members")) == ("stable", 1)
    lagwatch.wait_for("lagwatch_rebalance_source", 1, source="log")
    lagwatch.eventually(lambda page: (page.group("billing").value("lag_seconds") or 0) > 0)
    # A client can learn only by trying that its ApiVersions is too new.
    too_new = {api for api, version in tap.newest_version.items() if version > KAFKA_1_0.get(api, -1)}
    assert too_new <= {Api.API_VERSIONS}


@WAYS_TO_WATCH
def test_four_requests_are_enough_for_lag(kafka, tap, start_lagwatch, options):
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
        lagwatch.eventually(lambda page: page.group("shipping").flags("orders") == {"unknown": 1})
        lagwatch.wait_polls(1)
        del tap.rewrite[Api.LIST_GROUPS], tap.rewrite[Api.OFFSET_FETCH]
        lagwatch.eventually(lambda page: page.select("kafka_consumergroup_flagged_partitions") == [])
    assert_lag_is_right_and_follows(kafka, lagwatch)


@WAYS_TO_WATCH
def test_broker_that_knows_of_no_live_broker_is_an_outage_like_any_other(kafka, tap, start_lagwatch, options):
    """A real one answers so for a moment when it is fenced, as after a long pause."""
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
