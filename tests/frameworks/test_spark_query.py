"""Checkpoints as a real Spark query writes them."""

import pytest

from rig import wait_until

STARTUP = 300
OPTIONS = [
    *(f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("sun.nio.ch", "sun.util.calendar", "java.nio")),
    "-Dspark.ui.enabled=false",
    "-Dspark.sql.streaming.minBatchesToRetain=1",  # So that it purges as soon as it can.
]


def batches(folder):
    return [int(file.name) for file in folder.iterdir() if file.name.isdigit()]


@pytest.mark.parametrize("version", [1, 2])
def test_query_with_several_sources(version, kafka, unique, start_lagwatch, launch, tmp_path):
    orders, refunds = kafka.create_topic(unique("orders"), 2), kafka.create_topic(unique("refunds"))
    kafka.produce(orders, 50)
    kafka.produce(refunds, 7)
    checkpoint, gate = tmp_path / "checkpoint", tmp_path / "gate"
    options = [*OPTIONS, f"-Dspark.sql.streaming.offsetLog.formatVersion={version}"]
    arguments = [kafka.internal_bootstrap, checkpoint, "batches", orders, refunds, gate]
    query = launch("spark", "SparkQuery", *arguments, options=options)
    lagwatch = start_lagwatch(kafka, f"--spark.checkpoint=enrich={checkpoint}", "--status.stall-after=15s")

    def seen(page):
        query.require_running()
        return page.group("enrich")

    page = lagwatch.eventually(lambda page: seen(page).lags(orders) == {0: 0, 1: 0}, timeout=STARTUP)
    assert seen(page).by("topic", "current_offset_sum") == {orders: 50, refunds: 7}
    assert (seen(page).protocol, seen(page).status) == ("spark", "ok")
    assert not [group for group in kafka.groups() if "spark" in group]

    def trusted(page):
        assert (seen(page).flags(orders), seen(page).value("rewinds_total")) == ({}, 0)

    first = max(batches(checkpoint / "commits"))
    with lagwatch.watching(trusted), kafka.traffic(orders, 200):
        wait_until(lambda: max(batches(checkpoint / "commits"), default=0) > first + 15, "15 batches", timeout=STARTUP)
    assert first not in batches(checkpoint / "offsets")
    lagwatch.wait_for("kafka_consumergroup_current_offset_sum", sum(kafka.offsets(orders)), topic=orders)

    # A batch that has been planned and never finishes has read nothing.
    gate.touch()
    kafka.produce(refunds, 30)
    page = lagwatch.eventually(lambda page: seen(page).status == "stopped")
    assert seen(page).lags(refunds) == {0: 30}
    planned = max(batches(checkpoint / "offsets"))
    assert planned > max(batches(checkpoint / "commits"))
    assert (checkpoint / "offsets" / str(planned)).read_text().startswith(f"v{version}\n")
    gate.unlink()
    lagwatch.eventually(lambda page: (seen(page).lags(refunds), seen(page).status) == ({0: 0}, "ok"))


def test_continuous_query(kafka, unique, start_lagwatch, launch, tmp_path):
    orders = kafka.create_topic(unique("orders"))
    kafka.produce(orders, 50)
    checkpoint = tmp_path / "checkpoint"
    query = launch("spark", "SparkQuery", kafka.internal_bootstrap, checkpoint, "continuous", orders, options=OPTIONS)
    lagwatch = start_lagwatch(kafka, f"--spark.checkpoint=enrich={checkpoint}")
    lagwatch.wait_for("kafka_consumergroup_current_offset", 50, consumergroup="enrich", timeout=STARTUP)
    query.kill()
    kafka.produce(orders, 12)
    lagwatch.wait_for("kafka_consumergroup_lag", 12, consumergroup="enrich")
