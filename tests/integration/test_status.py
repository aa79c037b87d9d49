"""A status fit to page on: quiet on healthy workloads, and prompt on faults."""

import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from rig import wait_until
from rig.truth import polled_at

STALL_POLLS = 6


@pytest.fixture
def watch(kafka, group, start_lagwatch):
    """Starts lagwatch on the group, and returns once it reports it."""

    def start(*args):
        lagwatch = start_lagwatch(
            kafka, f"--group={group}", f"--status.stall-after={STALL_POLLS * 500}ms", *args, interval="500ms"
        )
        lagwatch.eventually(lambda page: page.group(group).status is not None)
        return lagwatch

    return start


def polls(page):
    return page.value("lagwatch_polls_total")


def called_in_time(lagwatch, group, status, shows_fault):
    """The first poll to show the fault is one of the two that may pass beyond stall-after."""
    limit = polls(lagwatch.eventually(lambda page: bool(shows_fault(page.group(group))))) + STALL_POLLS + 1
    page = lagwatch.eventually(lambda page: page.group(group).status == status or polls(page) >= limit)
    assert page.group(group).status == status
    return page


def stays(lagwatch, group, status):
    with lagwatch.watching(lambda page: page.group(group).status == status):
        return lagwatch.wait_polls(STALL_POLLS + 2).group(group)


def has_backlog(seen):
    return seen.value("lag_sum")


@pytest.mark.parametrize(("records", "protocol"), [(1, "eager"), (100, "consumer")])
def test_member_that_heartbeats_but_does_no_work_is_stalled(kafka, topic, group, watch, records, protocol):
    member = kafka.consumer(group, topic, protocol=protocol)
    wait_until(lambda: kafka.committed(group), "a commit")
    lagwatch = watch()
    member.hang()
    kafka.produce(topic, records)
    seen = called_in_time(lagwatch, group, "stalled", has_backlog).group(group)
    assert (seen.flags(topic), seen.value("members"), seen.state) == ({"stalled": 1}, 1, "stable")
    member.resume()
    lagwatch.eventually(lambda page: page.group(group).status == "ok")


def test_group_whose_members_left_is_stopped_and_then_loses_data(kafka, topic, group, watch):
    with kafka.consumer(group, topic):
        wait_until(lambda: kafka.committed(group), "a commit")
    lagwatch = watch()
    kafka.produce(topic, 100)
    called_in_time(lagwatch, group, "stopped", has_backlog)
    kafka.delete_records({(topic, 0): 40})
    lagwatch.wait_polls()
    assert stays(lagwatch, group, "data_loss").value("lost_offsets") == 40


def test_abandoned_topic_is_stopped_unless_excused(kafka, topic, unique, group, watch, tmp_path):
    retries = kafka.create_topic(unique("retries"))
    kafka.produce(retries, 10)
    kafka.commit(group, {(topic, 0): 0, (retries, 0): 0})
    kafka.consumer(group, topic).wait_assigned()
    (tmp_path / "lagwatch.toml").write_text('[[group]]\nmatch = "^billing"\nignore-topics = "^retries"\n')
    strict, lenient = watch(), watch(f"--config={tmp_path / 'lagwatch.toml'}")
    called_in_time(strict, group, "stopped", lambda seen: seen.flags(retries))
    seen = lenient.eventually(lambda page: "stalled" in page.group(group).flags(retries)).group(group)
    assert (seen.status, seen.by("topic", "topic_ignored")) == ("ok", {retries: 1})


def test_group_stuck_rebalancing_shows_it_though_the_log_is_silent(kafka, topic, group, watch):
    first = kafka.consumer(group, topic).wait_assigned()
    lagwatch = watch()
    lagwatch.wait_for("lagwatch_rebalance_source", 1, source="log")
    first.hang()
    kafka.consumer(group, topic)
    stuck = called_in_time(lagwatch, group, "rebalancing", lambda seen: seen.state == "rebalancing")
    later = lagwatch.wait_polls()
    before, after = (page.group(group).value("rebalancing_seconds_total") for page in (stuck, later))
    assert after - before == pytest.approx(polled_at(later) - polled_at(stuck), abs=0.05)
    assert later.group(group).value("rebalances_total") == 0
    first.resume()
    lagwatch.eventually(lambda page: (page.group(group).status, page.group(group).state) == ("ok", "stable"))


def test_slow_consumer_is_falling_behind(kafka, topic, group, watch):
    kafka.consumer(group, topic, rate=20).wait_assigned()
    lagwatch = watch()
    kafka.traffic(topic, 200)
    lagwatch.eventually(lambda page: page.group(group).status == "falling_behind")


def test_markers_and_aborted_records_are_lag_but_no_wait(kafka, topic, unique, group, watch):
    aborted = kafka.create_topic(unique("aborted"))
    producer = kafka.transactions()
    producer.produce(topic, 1)
    producer.commit()
    producer.produce(aborted, 50)
    producer.abort()
    wait_until(lambda: kafka.offsets(topic) + kafka.offsets(aborted) == [2, 51], "the markers")
    kafka.commit(group, {(topic, 0): 1, (aborted, 0): 0})
    lagwatch = watch()
    lagwatch.eventually(lambda page: page.group(group).by("topic", "lag_seconds") == {topic: 0, aborted: 0})
    seen = stays(lagwatch, group, "ok")
    assert seen.by("topic", "lag_sum") == {topic: 1, aborted: 51}
    assert seen.by("topic", "flagged_partitions") == {}


def test_open_transaction_is_not_the_consumers_fault(kafka, topic, group, watch):
    kafka.produce(topic, 200)
    producer = kafka.transactions()
    producer.produce(topic, 1463)
    member = kafka.consumer(group, topic, read_committed=True)
    wait_until(lambda: kafka.committed(group) == {(topic, 0): 200}, "the consumer to reach the transaction")
    lagwatch = watch()
    lagwatch.eventually(lambda page: page.group(group).flags(topic) == {"open_transaction": 1})
    lagwatch.eventually(lambda page: page.group(group).status == "ok")
    seen = stays(lagwatch, group, "ok")
    assert seen.value("lag_sum") == 1463
    assert seen.value("lag_seconds") >= STALL_POLLS / 2

    member.pause()
    producer.commit()
    called_in_time(lagwatch, group, "stalled", lambda seen: "open_transaction" not in seen.flags(topic))


def test_reset_to_the_earliest_is_counted_and_passes(kafka, topic, group, watch):
    kafka.produce(topic, 100)
    kafka.commit(group, {(topic, 0): 100})
    lagwatch = watch()
    kafka.consumer_groups_tool("--reset-offsets", "--to-earliest", "--execute", "--all-topics", f"--group={group}")
    page = lagwatch.wait_for("kafka_consumergroup_lag_sum", 100, consumergroup=group)
    assert page.group(group).value("rewinds_total") == 1
    kafka.consumer(group, topic)
    page = lagwatch.wait_for("kafka_consumergroup_lag_sum", 0, consumergroup=group)
    assert (page.group(group).value("rewinds_total"), page.group(group).status) == (1, "ok")


def test_healthy_workloads_raise_no_alarm(kafka, unique, start_lagwatch):
    """All at once, for several times stall-after, which is long enough for a loaded machine's pauses."""
    stall_after = 8
    prefix = unique("healthy")
    names = ["idle", "bursty", "behind", "streams", "downstream", "rare", "restarted"]
    group = {name: f"{prefix}-{name}" for name in names}
    idle, bursty, steady, source, sink = topics = [unique(name) for name in ("idle", "bursty", "steady", "in", "out")]
    kafka.create_topics(topics, 3)
    kafka.traffic(steady, 60)
    kafka.produce(idle, 5)

    kafka.consumer(group["idle"], idle)
    kafka.consumer(group["bursty"], bursty, rate=500)
    kafka.streams(group["streams"], source, sink, exactly_once=True).wait_running()
    kafka.consumer(group["downstream"], sink, read_committed=True)
    members = [kafka.consumer(group["restarted"], steady, protocol="cooperative") for _ in range(3)]
    transactions = kafka.transactions()

    def transact():
        transactions.produce(source, 3)
        transactions.commit()

    def commit_short_of_the_end(name, lag):
        ends = zip(kafka.partitions(steady), kafka.offsets(steady), strict=True)
        kafka.commit(group[name], {partition: end - lag for partition, end in ends})

    def restart_one():
        members.pop(0).close()
        members.append(kafka.consumer(group["restarted"], steady, protocol="cooperative"))

    chores = [
        (0.5, lambda: commit_short_of_the_end("behind", 40)),
        (2, restart_one),
        (7, lambda: kafka.produce(bursty, 300, partition=None)),
        (stall_after + 4, transact),
    ]
    done, rhythm_seen = threading.Event(), threading.Event()

    def repeat(period, chore):
        chore()
        while not done.wait(period):
            chore()

    def statuses(page):
        return {name: page.group(group[name]).status for name in names if name != "rare" or rhythm_seen.is_set()}

    def no_alarm(page):
        assert set(statuses(page).values()) <= {"ok", "unknown", None}, statuses(page)

    def checkpoint():
        commit_short_of_the_end("rare", 0)
        lagwatch.wait_polls()

    wait_until(lambda: min(kafka.offsets(steady)) > 40, "room to stay behind in")
    lagwatch = start_lagwatch(kafka, f"--group.filter=^{prefix}", f"--status.stall-after={stall_after}s")
    with ThreadPoolExecutor(len(chores)) as pool, lagwatch.watching(no_alarm):
        running = [pool.submit(repeat, *chore) for chore in chores]
        try:
            checkpoint()
            checkpoint()
            for _ in range(2):
                done.wait(stall_after + 2)  # The job's rhythm.
                checkpoint()
                rhythm_seen.set()
            lagwatch.eventually(lambda page: statuses(page) == dict.fromkeys(names, "ok"))
        finally:
            done.set()
        for chore in running:
            chore.result()
