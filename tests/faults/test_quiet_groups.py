"""Among many groups that seldom commit, no kind of change goes unseen."""

import shutil

from rig import Cluster, wait_until

CROWD = 150


def fill(kafka, stem, commit):
    """Returns two topics, and the groups that have committed on both."""
    orders, doomed, groups = f"{stem}-orders", f"{stem}-doomed", [f"{stem}-{number}" for number in range(CROWD)]
    kafka.create_topics([orders, doomed])
    kafka.produce(orders, 50)
    kafka.commit_many({group: {(orders, 0): commit, (doomed, 0): 0} for group in groups})
    return orders, doomed, groups


def settled(lagwatch):
    lagwatch.wait_for("lagwatch_rebalance_source", 1, source="log")
    lagwatch.wait_polls(4)
    return lagwatch


def lags(page, topic):
    assert page.select("kafka_consumergroup_flagged_partitions") == []
    return page.by("consumergroup", "kafka_consumergroup_lag_sum", topic=topic)


def test_every_change_to_a_quiet_group_shows_in_the_next_poll(any_kafka, unique, start_lagwatch):
    kafka, stem = any_kafka, unique("quiet")
    orders, doomed, groups = fill(kafka, stem, 8)
    expected = dict.fromkeys(groups, 42)
    lagwatch = settled(start_lagwatch(kafka, f"--group.filter=^{stem}", "--poll.timeout=30s"))

    kafka.commit(groups[0], {(orders, 0): 9})
    kafka.commit(f"{stem}-newcomer", {(orders, 0): 49})
    kafka.delete_offsets(groups[1], [(orders, 0)])
    kafka.delete_groups(groups[2])
    application = kafka.transactions()
    application.send_offsets(groups[3], {(orders, 0): 30})
    expected |= {groups[0]: 41, f"{stem}-newcomer": 1}
    del expected[groups[1]], expected[groups[2]]
    assert lags(lagwatch.wait_polls(), orders) == expected

    # The end of a transaction adds only a marker to the offsets log, and that names no group.
    application.commit()
    wait_until(lambda: kafka.committed(groups[3])[orders, 0] == 30, "the transaction to end")
    expected[groups[3]] = 20
    assert lags(lagwatch.wait_polls(), orders) == expected

    kafka.produce(orders, 5)
    kafka.delete_topics(doomed)
    page = lagwatch.wait_polls()
    assert lags(page, orders) == {group: lag + 5 for group, lag in expected.items()}
    assert page.select(topic=doomed) == []


def test_new_cluster_at_the_old_address_inherits_nothing(start_lagwatch):
    with Cluster(properties={"broker.session.timeout.ms": 3000}) as kafka:
        orders, _, groups = fill(kafka, "quiet", 8)
        lagwatch = settled(start_lagwatch(kafka, "--poll.stale-after=1h"))

        # The new offsets log ends just where the old one did.
        with lagwatch.paused():
            kafka.broker(1).kill()
            shutil.rmtree(kafka.directory / "broker-1")
            kafka.broker(1).start()
            fill(kafka, "quiet", 3)
            kafka.produce(orders, 100)

        lagwatch.wait_for("kafka_topic_partition_current_offset", 150, topic=orders)
        page = lagwatch.eventually(lambda page: page.select("kafka_consumergroup_flagged_partitions") == [])
        assert lags(page, orders) == dict.fromkeys(groups, 147)
        assert page.by("consumergroup", "kafka_consumergroup_rewinds_total") == dict.fromkeys(groups, 0)


def test_commits_stay_fresh_after_the_offsets_topic_has_grown(start_lagwatch):
    """The brokers go on dividing groups by the old count of partitions, so Kafka's hash now misleads."""
    with Cluster(2, controllers=1, properties={"offsets.topic.num.partitions": 8}) as kafka:
        orders, _, groups = fill(kafka, "quiet", 8)
        kafka.grow_topic("__consumer_offsets", 10)
        some = groups[:12]
        listing = start_lagwatch(kafka, "--poll.timeout=30s")
        naming = start_lagwatch(kafka, "--poll.timeout=30s", *(f"--group={group}" for group in some))
        expected = dict.fromkeys(groups, 42)
        assert lags(listing.wait_polls(5), orders) == expected

        # One at a time, so that most partitions of the log stay as they were.
        for group in some[:4]:
            kafka.commit(group, {(orders, 0): 45})
            expected[group] = 5
            assert lags(listing.wait_polls(), orders) == expected
        assert lags(naming.wait_polls(), orders) == {group: expected[group] for group in some}

        kafka.delete_groups(*some)
        assert lags(listing.wait_polls(3), orders).keys() == {*groups} - {*some}
