"""A Flink job and a Connect sink commit to Kafka, but only at each checkpoint or flush."""

from rig import wait_until

STARTUP = 300
RHYTHM_MS = 8000
STALL_AFTER = "--status.stall-after=3s"  # Shorter than the rhythm, as 2m is for a real job's 10m.


def await_commits(lagwatch, group, count):
    def committed(page):
        return page.group(group).value("current_offset_sum")

    for _ in range(count):
        last = committed(lagwatch.metrics())
        lagwatch.eventually(lambda page, last=last: committed(page) not in (None, last), timeout=STARTUP)


def expect_ok_between_commits(lagwatch, group):
    await_commits(lagwatch, group, 3)  # The rhythm has been seen.
    ages = []

    def ok(page):
        ages.append(page.group(group).value("lag_seconds") or 0)
        assert page.group(group).status == "ok"

    with lagwatch.watching(ok):
        await_commits(lagwatch, group, 4)
    assert max(ages) > 3


def test_flink_job(kafka, unique, start_lagwatch, launch):
    topic, group = kafka.create_topic(unique("orders"), 2), unique("fraud")
    job = launch("flink", "FlinkJob", kafka.internal_bootstrap, group, topic, RHYTHM_MS)
    lagwatch = start_lagwatch(kafka, STALL_AFTER)
    with kafka.traffic(topic, 100):
        wait_until(lambda: job.require_running() or group in kafka.groups(), "a checkpoint", timeout=STARTUP)
        expect_ok_between_commits(lagwatch, group)
    page = lagwatch.wait_for("kafka_consumergroup_current_offset_sum", sum(kafka.offsets(topic)), consumergroup=group)
    seen = page.group(group)
    assert (seen.protocol, seen.state, seen.value("members"), seen.lags(topic)) == ("none", "empty", 0, {0: 0, 1: 0})

    # Whether or not its commit passes a transaction's marker, it has nothing left to read.
    end = kafka.offsets(topic)[0]
    with kafka.transactions() as producer:
        producer.produce(topic, 10)
        producer.commit()
    lagwatch.eventually(lambda page: page.group(group).value("current_offset", partition=0) >= end + 10)
    lagwatch.wait_for("kafka_consumergroup_lag_seconds", 0, consumergroup=group)
    with lagwatch.watching(lambda page: page.group(group).status == "ok"):
        lagwatch.wait_polls(40)

    job.kill()
    kafka.produce(topic, 42, partition=1)
    page = lagwatch.eventually(lambda page: page.group(group).status == "stopped")
    assert page.group(group).lags(topic)[1] == 42
    assert lagwatch.complaints() == []


def test_connect_sink(kafka, unique, start_lagwatch):
    topic, sink = kafka.create_topic(unique("orders"), 2), unique("archive")
    group = f"connect-{sink}"
    worker = kafka.connect_worker(unique("workers"), {"offset.flush.interval.ms": RHYTHM_MS})
    worker.add_sink(sink, topic)
    lagwatch = start_lagwatch(kafka, STALL_AFTER)
    with kafka.traffic(topic, 100):
        expect_ok_between_commits(lagwatch, group)
        worker.pause_sink(sink)
        page = lagwatch.eventually(lambda page: page.group(group).status == "stalled")
    assert (page.group(group).state, page.group(group).value("members")) == ("stable", 1)
    assert lagwatch.complaints() == []
