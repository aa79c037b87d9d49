"""The cluster changes between two requests of one poll."""

import itertools
import time

import pytest

from rig import wait_until
from rig.tap import Api, TappedCluster


@pytest.fixture(scope="module")
def shared_tapped():
    with TappedCluster(properties={"auto.create.topics.enable": True}) as kafka:
        yield kafka


@pytest.fixture
def kafka(tapped):
    return tapped


@pytest.fixture
def watch(tap, start_lagwatch):
    """lagwatch must sit out each held request, and forget nothing through age."""
    return lambda *options: start_lagwatch(tap.address, "--poll.timeout=1m", "--poll.stale-after=1h", *options)


def test_commit_is_never_compared_with_an_older_end(kafka, tap, watch, unique):
    topic, group = kafka.create_topic(unique("orders")), unique("billing")

    def stay_five_behind():
        kafka.produce(topic, 100)
        kafka.commit(group, {(topic, 0): kafka.offsets(topic)[0] - 5})

    stay_five_behind()
    tap.before[Api.OFFSET_FETCH] = stay_five_behind
    lagwatch = watch(f"--group.filter={group}")
    lagwatch.wait_polls(1)

    with lagwatch.watching(
        lambda page: (page.group(group).lags(topic), page.group(group).flags(topic)) == ({0: 5}, {})
    ):
        lagwatch.eventually(lambda page: page.group(group).value("current_offset") > 500)


def test_records_deleted_just_after_they_were_read_are_no_loss(kafka, tap, watch, unique):
    topic, group = kafka.create_topic(unique("repartition")), unique("enricher")
    kafka.produce(topic, 5000)
    positions = itertools.count(1)

    def read_and_purge():
        position = {(topic, 0): next(positions)}
        kafka.commit(group, position)
        kafka.delete_records(position)

    read_and_purge()
    tap.before[Api.LIST_OFFSETS] = read_and_purge
    lagwatch = watch(f"--group={group}")
    first = lagwatch.wait_polls(1).group(group).value("current_offset")

    def no_loss(page):
        assert (page.group(group).value("lost_offsets"), page.group(group).flags(topic)) == (None, {})

    with lagwatch.watching(no_loss):
        assert lagwatch.wait_polls(5).group(group).value("current_offset") > first


@pytest.mark.parametrize("by_name", [False, True], ids=["listed", "named"])
@pytest.mark.parametrize("request_after", [Api.OFFSET_FETCH, Api.LIST_OFFSETS], ids=lambda api: api.name)
def test_topic_deleted_in_a_poll_stays_deleted_and_disturbs_no_other(kafka, tap, watch, unique, request_after, by_name):
    kept, doomed, group = kafka.create_topic(unique("kept")), kafka.create_topic(unique("doomed")), unique("billing")
    kafka.produce(kept, 50)
    kafka.commit(group, {(kept, 0): 8, (doomed, 0): 0})
    lagwatch = watch(*([f"--group={group}"] if by_name else []))
    lagwatch.wait_for("kafka_consumergroup_lag_sum", 0, topic=doomed)

    with lagwatch.watching(lambda page: (page.group(group).lags(kept), page.group(group).flags(kept)) == ({0: 42}, {})):
        deleted = tap.once_before(request_after, lambda: kafka.delete_topics(doomed))
        assert deleted.wait(60)
        assert lagwatch.wait_polls().select(topic=doomed) == []
        lagwatch.wait_polls()
    assert doomed not in kafka.topics()


def test_recreated_topic_starts_its_history_afresh(kafka, tap, watch, unique):
    topic, group = kafka.create_topic(unique("orders")), unique("billing")
    yesterday = int((time.time() - 86400) * 1000)
    kafka.produce(topic, timestamps=range(yesterday, yesterday + 100))
    kafka.commit(group, {(topic, 0): 50})
    lagwatch = watch()
    lagwatch.eventually(lambda page: (page.group(group).value("lag_seconds") or 0) > 80000)

    def recreate():
        kafka.delete_topics(topic)
        wait_until(lambda: not kafka.committed(group), "the old commit to go")
        # Longer than before, so that only its id tells it from the old one.
        kafka.produce(kafka.create_topic(topic), 150)
        kafka.commit(group, {(topic, 0): 10})

    assert tap.once_before(Api.METADATA, recreate).wait(60)
    seen = lagwatch.wait_polls(4).group(group)
    assert (seen.lags(topic), seen.flags(topic), seen.value("rewinds_total")) == ({0: 140}, {}, 0)
    assert seen.value("lag_seconds") < 600


def test_pause_between_commits_and_ends_is_no_stall(kafka, tap, watch, unique):
    topic, group = kafka.create_topic(unique("orders")), unique("billing")
    kafka.produce(topic, 5000)
    member, positions = kafka.consumer(group, topic, paused=True).wait_assigned(), itertools.count(1)
    tap.before[Api.OFFSET_FETCH] = lambda: member.commit({(topic, 0): next(positions)})
    lagwatch = watch(f"--group={group}", "--status.stall-after=4s", "--rebalances.source=poll", "--poll.probe-budget=0")
    lagwatch.wait_polls(4)

    def pause():
        with lagwatch.paused():
            time.sleep(5)
            member.commit({(topic, 0): next(positions)})

    # One poll finds the commit where the last one left it, and is paused before it has the ends.
    paused = []
    assert tap.once_before(Api.OFFSET_FETCH, lambda: paused.append(tap.once_before(Api.LIST_OFFSETS, pause))).wait(60)
    wait_until(lambda: Api.LIST_OFFSETS not in tap.before, "the pause to begin")
    with tap.holding(Api.OFFSET_FETCH) as next_poll:
        assert paused[0].wait(60)
        assert next_poll.wait(60)
        seen = lagwatch.metrics().group(group)

    assert seen.status != "stalled"
    assert seen.flags(topic) == {}
