"""Clusters with many groups: how they are asked about, and which are dropped."""

import pytest

from rig.tap import Api, TappedCluster

QUIET = [f"quiet-{number:03}" for number in range(150)]


@pytest.fixture(scope="module")
def shared_tapped():
    with TappedCluster() as kafka:
        kafka.produce(kafka.create_topic("orders"), 100)
        kafka.commit_many({group: {("orders", 0): 100} for group in QUIET})
        yield kafka


@pytest.mark.parametrize("source", ["log", "poll"])
def test_every_group_is_asked_in_every_poll_in_few_requests(tapped, tap, start_lagwatch, source):
    frames = []
    tap.rewrite_request[Api.OFFSET_FETCH] = lambda frame: frames.append(frame) or frame
    lagwatch = start_lagwatch(tapped, f"--rebalances.source={source}", "--poll.timeout=1m")

    polls = lagwatch.wait_polls(6).value("lagwatch_polls_total")

    asked = b"".join(frames)
    assert min(asked.count(group.encode()) for group in QUIET) >= polls
    assert len(frames) <= 3 * asked.count(QUIET[0].encode())
    assert tap.requests[Api.FIND_COORDINATOR] == 0


@pytest.mark.parametrize("limit", ["--limits.max-groups=20", "--limits.max-series=520"])
def test_past_a_limit_groups_with_members_are_kept_first(tapped, start_lagwatch, unique, limit):
    lagwatch = start_lagwatch(tapped, limit, "--group.filter=^(quiet|working)")
    lagwatch.eventually(lambda page: page.value("lagwatch_dropped_groups") > 0)

    working = unique("working")
    consumer = tapped.consumer(working, "orders").wait_assigned()

    page = lagwatch.wait_for("kafka_consumergroup_members", 1, consumergroup=working)
    kept = len(page.select("kafka_consumergroup_info"))
    assert 19 <= kept <= 21
    assert kept + page.value("lagwatch_dropped_groups") == sum(
        g.startswith(("quiet", "working")) for g in tapped.groups()
    )
    assert len([line for line in lagwatch.complaints() if "groups are left out" in line]) == 1
    consumer.close()
