"""The ACLs that docs/security.md lists, with Kafka's authorizer on."""

import contextlib
from dataclasses import dataclass

import pytest

from rig import Cluster, KafkaError, wait_until

RETRY_POLLS = 30


@dataclass
class Tenant:
    """A user who may describe one topic and one group, which is 42 records behind, and nothing else of them."""

    kafka: Cluster
    user: str
    topic: str
    group: str

    def grant(self, operation, kind, name):
        return self.kafka.create_acl(f"User:{self.user}", operation, kind, name)


@pytest.fixture
def tenant(secured, unique):
    kafka = secured.kafka
    with kafka.scope():
        topic = kafka.create_topic(unique("orders"), config={"retention.ms": 3_600_000})
        tenant = Tenant(kafka, unique("user"), topic, unique("billing"))
        kafka.produce(topic, 50)
        kafka.commit(tenant.group, {(topic, 0): 8})
        tenant.grant("describe", "topic", topic)
        tenant.grant("describe", "group", tenant.group)
        yield tenant


@pytest.fixture
def watch(secured, connect, tenant):
    def start(*args):
        login = ["--sasl.enabled", "--sasl.mechanism=plain", f"--sasl.username={tenant.user}"]
        password = {"SASL_USER_PASSWORD": secured.identity.issue(tenant.user)}
        return connect("DELEGATED", *login, "--topic.exclude=^readable$", *args, interval="100ms", env=password)

    return start


def mentions(lagwatch, *words):
    return sum(all(word in line for word in words) for line in lagwatch.log.splitlines())


@pytest.mark.parametrize("protocol", ["eager", "consumer"])
def test_describe_on_groups_and_topics_is_enough(tenant, watch, unique, protocol):
    kafka, topic = tenant.kafka, tenant.topic
    hidden = unique("payroll")
    kafka.commit(hidden, {(topic, 0): 1})
    kafka.consumer(tenant.group, topic, protocol=protocol, paused=True).wait_assigned()
    lagwatch = watch()

    def everything_allowed(page):
        group = page.group(tenant.group)
        assert (group.lags(topic), group.value("members"), group.state) == ({0: 42}, 1, "stable")
        assert group.value("lag_seconds")
        assert group.value("lag_uncertainty_seconds") < 60
        assert page.value("kafka_topic_partition_oldest_offset", topic=topic) == 0
        assert page.value("lagwatch_rebalance_source", source="poll") == 1
        assert group.value("retention_headroom_seconds") is None
        assert not page.group(hidden).samples

    lagwatch.eventually(everything_allowed)


@pytest.mark.parametrize("kind", ["share", "streams"])
def test_describe_is_enough_for_share_and_streams_groups(tenant, watch, unique, kind):
    kafka, topic, group = tenant.kafka, tenant.topic, unique(kind)
    tenant.grant("describe", "group", group)
    if kind == "share":
        kafka.start_share_group(group, topic)
        kafka.share_consumer(group, topic).hang()
    else:
        kafka.commit(group, {(topic, 0): 0})
        kafka.streams(group, topic, topic, protocol="streams", paused=True)

    def everything_allowed(page):
        seen = page.group(group)
        assert (seen.protocol, seen.lags(topic), seen.value("members"), seen.state) == (kind, {0: 50}, 1, "stable")
        assert seen.value("lag_seconds")

    watch(f"--group={group}").eventually(everything_allowed)


@pytest.mark.parametrize("remedy", ["abort", "forceTerminateTransaction"])
def test_hanging_transaction_is_named_as_far_as_the_rights_go_and_the_runbook_ends_it(tenant, watch, unique, remedy):
    kafka, topic, name = tenant.kafka, tenant.topic, unique("checkout")
    kafka.consumer(tenant.group, topic, read_committed=True)
    writer = kafka.transactions({"transactional.id": name})
    writer.produce(topic, 10)
    lagwatch = watch("--status.stall-after=1s", "--status.blocked-after=1s")
    blocking = {"consumergroup": tenant.group, "topic": topic, "partition": "0"}

    def named(page):
        assert page.group(tenant.group).status == "blocked"
        [series] = page.select("kafka_consumergroup_blocking_transaction_offset")
        assert (series.labels, series.value) == (blocking, 50)

    lagwatch.eventually(named)
    tenant.grant("read", "topic", topic)
    producers = kafka.tool("kafka-transactions", "describe-producers", f"--topic={topic}", "--partition=0")
    [blocking["producer_id"]] = [line.split()[0] for line in producers.splitlines() if line.split()[-1] == "50"]
    lagwatch.eventually(named)
    tenant.grant("describe", "transactional_id", name)
    blocking["transactional_id"] = name
    lagwatch.eventually(named)
    reason = lagwatch.api(f"group?name={tenant.group}")["reason"]
    assert reason.endswith(
        f"at {topic}/0 offset 50, by producer {blocking['producer_id']} with transactional id {name}"
    )

    place = [f"--topic={topic}", "--partition=0", "--start-offset=50"]
    kafka.tool("kafka-transactions", remedy, *(place if remedy == "abort" else [f"--transactionalId={name}"]))
    page = lagwatch.eventually(lambda page: page.group(tenant.group).status == "ok")
    assert page.select("kafka_consumergroup_blocking_transaction_offset") == []
    with contextlib.suppress(KafkaError):  # It may have been fenced.
        writer.close()


def test_without_describe_on_the_topic_no_lag_is_invented(secured, tenant, watch, unique):
    topic = tenant.kafka.create_topic(unique("secret"))
    tenant.kafka.produce(topic, 5)
    tenant.kafka.commit(tenant.group, {(topic, 0): 1})
    lagwatch = watch()
    lagwatch.wait_for("kafka_consumergroup_lag_sum", 42, consumergroup=tenant.group, topic=tenant.topic)
    assert not lagwatch.wait_polls().select(topic=topic)

    tenant.grant("describe", "topic", topic)
    lagwatch.wait_for("kafka_consumergroup_lag_sum", 4, consumergroup=tenant.group, topic=topic)


def test_denied_group_is_named_once_asked_for_rarely_and_taken_up_when_granted(tenant, watch, unique):
    denied = unique("payroll")
    tenant.kafka.commit(denied, {(tenant.topic, 0): 1})
    lagwatch = watch(f"--group={tenant.group}", f"--group={denied}")
    lagwatch.wait_for("kafka_consumergroup_lag_sum", 42, consumergroup=tenant.group)
    page = lagwatch.wait_polls(RETRY_POLLS + 5)

    assert page.value("lagwatch_up") == 1
    assert page.group(denied).value("lag_sum") is None
    assert mentions(lagwatch, denied, "Describe") == 1
    assert mentions(lagwatch, "level=warn", "__consumer_offsets", "Read") == 1
    refusals = sum(
        s.value for s in page.select("lagwatch_errors_total") if "AUTHORIZATION" in s.labels["error"].upper()
    )
    assert 0 < refusals <= 5 * (page.value("lagwatch_polls_total") / RETRY_POLLS + 1)

    tenant.grant("describe", "group", denied)
    lagwatch.wait_for("kafka_consumergroup_lag_sum", 49, consumergroup=denied)


def test_read_on_the_offsets_log_makes_rebalances_exact_once_granted(tenant, watch):
    kafka, group = tenant.kafka, tenant.group
    first = kafka.consumer(group, tenant.topic, paused=True).wait_assigned()
    lagwatch = watch()
    lagwatch.wait_for("lagwatch_rebalance_source", 1, source="poll")
    wait_until(lambda: mentions(lagwatch, "__consumer_offsets", "Read"), "the missing right to be named")

    tenant.grant("read", "topic", "__consumer_offsets")
    lagwatch.wait_for("lagwatch_rebalance_source", 1, source="log")
    before = lagwatch.wait_polls().group(group).value("rebalances_total")
    generation = first.status()["generation"]

    with kafka.consumer(group, tenant.topic, paused=True):
        kafka.wait_for_group(group, members=2)
    kafka.wait_for_group(group, members=1)
    wait_until(lambda: first.status()["generation"] == generation + 2, "the second rebalance")
    lagwatch.wait_for("kafka_consumergroup_rebalances_total", before + 2, consumergroup=group)
    # That log shows every group, but the group ACLs still decide what is served.
    assert set(lagwatch.wait_polls().by("consumergroup", "kafka_consumergroup_rebalances_total")) <= {group, "readable"}


def test_read_on_a_topic_tells_a_stalled_consumer_from_a_transaction_marker(tenant, watch):
    kafka, group, topic = tenant.kafka, tenant.group, tenant.topic
    kafka.commit(group, {(topic, 0): 49})
    kafka.consumer(group, topic, paused=True).wait_assigned()
    lagwatch = watch("--status.stall-after=1s")
    lagwatch.eventually(lambda page: page.group(group).flags(topic) == {"trailing": 1})
    page = lagwatch.wait_polls(15)
    assert (page.group(group).flags(topic), page.group(group).status) == ({"trailing": 1}, "ok")
    assert mentions(lagwatch, topic, "Read") == 1

    tenant.grant("read", "topic", topic)
    page = lagwatch.eventually(lambda page: page.group(group).status == "stalled")
    assert page.group(group).flags(topic) == {"stalled": 1}


def test_describe_configs_gives_retention_headroom(tenant, watch):
    lagwatch = watch()
    lagwatch.wait_for("kafka_consumergroup_lag_sum", 42, consumergroup=tenant.group)
    wait_until(lambda: mentions(lagwatch, "DescribeConfigs"), "the missing right to be named")
    assert lagwatch.wait_polls().group(tenant.group).value("retention_headroom_seconds") is None

    tenant.grant("describe_configs", "topic", tenant.topic)
    page = lagwatch.eventually(lambda page: page.group(tenant.group).value("retention_headroom_seconds") is not None)
    assert 3000 < page.group(tenant.group).value("retention_headroom_seconds") <= 3600
    assert mentions(lagwatch, "DescribeConfigs") == 1
