"""The whole cluster is away."""

import pytest

from rig import Cluster

UP = "lagwatch_up"


def fill(kafka):
    kafka.produce(kafka.create_topic("orders"), 50)
    kafka.commit_many({"billing": {("orders", 0): 8}, "shipping": {("orders", 0): 50}})


def has_fresh_lag(lag):
    def check(page):
        seen = page.group("billing")
        assert (page.value(UP), seen.lags("orders"), seen.flags("orders")) == (1, {0: lag}, {})

    return check


@pytest.fixture
def kafka():
    with Cluster(properties={"broker.session.timeout.ms": 3000}) as kafka:
        fill(kafka)
        yield kafka


def test_starts_before_kafka_and_outlives_a_restart(start_lagwatch):
    kafka = Cluster()
    lagwatch = start_lagwatch(kafka, "--poll.stale-after=1h", "--poll.timeout=500ms")

    page = lagwatch.wait_polls(5)
    assert page.value(UP) == 0
    assert [s for s in page.samples if s.name.startswith("kafka_") and s.name != "kafka_exporter_build_info"] == []
    assert not page.value("lagwatch_last_success_timestamp_seconds")
    assert [lagwatch.get(path).status for path in ("/healthz", "/-/healthy", "/-/ready")] == [200, 200, 200]
    assert any(kafka.bootstrap in line for line in lagwatch.complaints())

    with kafka:
        fill(kafka)
        lagwatch.eventually(has_fresh_lag(42))

        # While the broker comes back it knows no topic, then no group: neither is a deletion.
        with lagwatch.watching(lambda page: page.group("billing").value("lag_sum") == 42):
            kafka.broker(1).stop()
            lagwatch.wait_for(UP, 0)
            lagwatch.wait_polls(3)
            kafka.broker(1).start()
            lagwatch.eventually(has_fresh_lag(42))
        kafka.produce("orders", 10)
        lagwatch.eventually(has_fresh_lag(52))
        assert len(lagwatch.log.splitlines()) < 40


def test_numbers_are_kept_under_a_flag_then_withdrawn(kafka, start_lagwatch):
    patient = start_lagwatch(kafka, "--poll.stale-after=1h")
    strict = start_lagwatch(kafka, "--poll.stale-after=2s")
    for lagwatch in (patient, strict):
        lagwatch.eventually(has_fresh_lag(42))

    kafka.broker(1).kill()

    def withdrawn(page):
        assert {sample.name for sample in page.samples if "topic" in sample.labels} <= {
            "kafka_consumergroup_flagged_partitions",
            "kafka_consumergroup_missed_offsets_total",
            "kafka_topic_unknown_partitions",
        }
        for seen in (page.group("billing"), page.group("shipping")):
            assert (seen.state, seen.status, seen.value("members")) == ("unknown", "unknown", None)
            assert seen.flags("orders") == {"unknown": 1}

    assert strict.eventually(withdrawn).value(UP) == 0

    earlier, page = patient.wait_for(UP, 0), patient.wait_polls(1)
    assert (page.group("billing").lags("orders"), page.group("billing").flags("orders")) == ({0: 42}, {"unknown": 1})
    assert (page.group("shipping").lags("orders"), page.group("shipping").status) == ({0: 0}, "unknown")
    assert page.value("kafka_topic_unknown_partitions", topic="orders") == 1
    last_success = "lagwatch_last_success_timestamp_seconds"
    assert page.value(last_success) == earlier.value(last_success) > 0

    kafka.broker(1).start()
    for lagwatch in (patient, strict):
        lagwatch.eventually(has_fresh_lag(42))


def test_frozen_broker_holds_up_neither_a_scrape_nor_sigterm(kafka, start_lagwatch):
    # Neither would end within the test's limits if it waited for the broker.
    patience = ["--poll.timeout=5m", "--poll.stale-after=1h"]
    in_a_poll, witness = start_lagwatch(kafka, *patience), start_lagwatch(kafka)
    for lagwatch in (in_a_poll, witness):
        lagwatch.eventually(has_fresh_lag(42))

    kafka.broker(1).freeze()
    connecting = start_lagwatch(kafka, *patience)
    witness.wait_for(UP, 0)

    assert in_a_poll.metrics().group("billing").value("lag_sum") == 42
    assert [connecting.get(path).status for path in ("/healthz", "/metrics")] == [200, 200]
    assert (in_a_poll.stop(timeout=10), connecting.stop(timeout=10)) == (0, 0)

    kafka.broker(1).thaw()
    witness.eventually(has_fresh_lag(42))
