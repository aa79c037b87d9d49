"""The count of rebalances, against the generations and epochs that the broker hands out."""

import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from rig import KafkaError, eventually, wait_until

COUNTER = "kafka_consumergroup_rebalances_total"
PARTITIONS = 6


@pytest.fixture
def topic(kafka, unique):
    return kafka.create_topic(unique("orders"), PARTITIONS)


def following(lagwatch, *groups):
    lagwatch.wait_for("lagwatch_rebalance_source", 1, source="log")
    for group in groups:
        lagwatch.wait_for(COUNTER, 0, consumergroup=group)
    return lagwatch


def comes_to_rest_at(lagwatch, group, count):
    lagwatch.wait_for(COUNTER, count, consumergroup=group)
    assert lagwatch.wait_polls(3).value(COUNTER, consumergroup=group) == count


class Script:
    """A group whose first member stays while others come and go."""

    def __init__(self, kafka, group, topic, style, sink=None):
        self.kafka, self.group, self.topic, self.style, self.sink = kafka, group, topic, style, sink
        self.classic = style in ("eager", "cooperative", "static")
        self.random = random.Random(style)
        self.members = {}
        self.join()
        self.began_at = self.settle()

    def join(self, name=None):
        name = name or f"pod-{self.random.getrandbits(32)}"
        if self.style == "share":
            member = self.kafka.share_consumer(self.group, self.topic)
        elif self.style == "streams":
            member = self.kafka.streams(self.group, self.topic, self.sink, protocol="streams")
        elif self.style == "static":
            member = self.kafka.consumer(self.group, self.topic, instance_id=name)
        else:
            member = self.kafka.consumer(self.group, self.topic, protocol=self.style)
        self.members[name] = member

    def settle(self, above=-1):
        """The broker's generation or epoch, once every member is in."""

        def settled():
            found = self.kafka.describe_group(
                self.group, self.style if self.style in ("share", "streams") else "consumer"
            )
            assert found["members"] == len(self.members)
            if not self.classic:
                return found["epoch"]
            seen = [member.status() for member in self.members.values()]
            generations = {status["generation"] for status in seen}
            assert (found["state"], len(generations)) == ("Stable", 1)
            assert sum(len(status["assignment"]) for status in seen) == PARTITIONS
            assert min(generations) > above
            return generations.pop()

        return eventually(settled, tolerate=(AssertionError, KafkaError))

    def play(self, rebalances):
        """Returns how many there were: at least as many as asked for."""
        number = self.began_at
        while number - self.began_at < rebalances:
            first, *visitors = self.members
            if not visitors or (len(visitors) < 3 and self.random.random() < 0.5):
                self.join()
            elif self.classic and self.random.random() < 0.3:
                self.members[first].rebalance()
            else:
                name = self.random.choice(visitors)
                self.members.pop(name).close()
                if self.style == "static":
                    self.join(name)
                    self.settle()
                    self.members[first].rebalance()
            number = self.settle(above=number)
        return number - self.began_at


def test_counter_equals_the_brokers_count_over_200_rebalances(kafka, topic, unique, start_lagwatch):
    wanted = {"eager": 50, "cooperative": 50, "static": 40, "consumer": 60, "share": 20, "streams": 4}
    prefix, sink = unique("scripted"), kafka.create_topic(unique("out"))
    with ThreadPoolExecutor(len(wanted)) as pool:
        scripts = list(pool.map(lambda style: Script(kafka, f"{prefix}-{style}", topic, style, sink), wanted))
        exact = start_lagwatch(kafka, f"--group.filter=^{prefix}", interval="1500ms")
        polling = start_lagwatch(kafka, f"--group.filter=^{prefix}", "--rebalances.source=poll", interval="1500ms")
        exact.wait_for("lagwatch_rebalance_source", 1, source="log")

        # Share and streams groups also bump their epoch unasked, soon after they begin.
        def counted_at_rest():
            for script in scripts:
                script.began_at = script.settle()
            page = exact.wait_polls(3)
            assert all(script.settle() == script.began_at for script in scripts)
            return page.by("consumergroup", COUNTER)

        before = eventually(counted_at_rest)
        list(pool.map(lambda script: script.play(wanted[script.style]), scripts))

    counts = {}

    def equal(page):
        counts.update({script.group: before[script.group] + script.settle() - script.began_at for script in scripts})
        assert page.by("consumergroup", COUNTER) == counts

    exact.eventually(equal)
    equal(exact.wait_polls())
    page = polling.metrics()
    assert page.by("source", "lagwatch_rebalance_source") == {"poll": 1}
    lower_bounds = page.by("consumergroup", COUNTER)
    assert all(lower_bounds[group] <= count for group, count in counts.items())
    for style in ("consumer", "share", "streams"):
        assert lower_bounds[f"{prefix}-{style}"] >= counts[f"{prefix}-{style}"] - before[f"{prefix}-{style}"]
    assert 0 < sum(lower_bounds.values()) < sum(counts.values()), "several must have fallen between two polls"


def test_visit_between_two_polls_counts_twice(any_kafka, unique, group, start_lagwatch):
    script = Script(any_kafka, group, any_kafka.create_topic(unique("orders"), PARTITIONS), "eager")
    lagwatch = following(start_lagwatch(any_kafka, f"--group={group}"), group)
    with lagwatch.paused():
        script.join("visitor")
        script.settle()
        script.members.pop("visitor").close()
        assert script.settle() == script.began_at + 2
    comes_to_rest_at(lagwatch, group, 2)


@pytest.mark.parametrize("option", ["--group.filter", "--group"], ids=["listed", "named"])
def test_consumer_protocol_is_exact_without_the_log(kafka, topic, group, start_lagwatch, option):
    script = Script(kafka, group, topic, "consumer")
    lagwatch = start_lagwatch(kafka, f"{option}={group}", "--rebalances.source=poll")
    lagwatch.wait_for(COUNTER, 0, consumergroup=group)
    with lagwatch.paused():
        unseen = script.play(6)
    comes_to_rest_at(lagwatch, group, unseen)
    comes_to_rest_at(lagwatch, group, script.play(unseen + 6))


@pytest.mark.parametrize("protocol", ["eager", "consumer"])
def test_static_members_restart_is_no_rebalance(kafka, topic, group, start_lagwatch, protocol):
    def start():
        return kafka.consumer(group, topic, protocol=protocol, instance_id="pod-0").wait_assigned(PARTITIONS)

    member = start()
    polling = start_lagwatch(kafka, f"--group={group}", "--rebalances.source=poll")
    polling.wait_for(COUNTER, 0, consumergroup=group)
    exact = following(start_lagwatch(kafka, f"--group={group}"), group)
    for _ in range(2):
        member.close()
        exact.wait_polls()
        member = start()
    for lagwatch in (exact, polling):
        comes_to_rest_at(lagwatch, group, 0)


def test_first_rebalance_of_a_static_group_counts_though_nothing_moves(kafka, topic, group, start_lagwatch):
    script = Script(kafka, group, topic, "static")
    lagwatch = following(start_lagwatch(kafka, f"--group={group}"), group)
    lagwatch.wait_polls(4)
    next(iter(script.members.values())).rebalance()
    script.settle(above=script.began_at)
    comes_to_rest_at(lagwatch, group, 1)


def test_online_conversion_and_back_makes_no_jump(kafka, topic, group, start_lagwatch):
    script = Script(kafka, group, topic, "eager")
    script.play(4)
    began_at = script.settle()
    lagwatch = following(start_lagwatch(kafka, f"--group={group}"), group)

    with kafka.consumer(group, topic, protocol="consumer").wait_assigned():
        assert kafka.describe_group(group)["epoch"] == began_at + 1
        comes_to_rest_at(lagwatch, group, 1)
    wait_until(lambda: kafka.groups()[group]["type"].lower() == "classic", "the conversion back")
    comes_to_rest_at(lagwatch, group, script.settle(above=began_at + 1) - began_at)


def test_takeover_of_an_empty_group_makes_no_jump(kafka, topic, group, start_lagwatch):
    kafka.commit(group, {(topic, 0): 0})
    lagwatch = following(start_lagwatch(kafka, f"--group={group}"), group)
    for visit, protocol in enumerate(["eager", "consumer", "eager"]):
        with kafka.consumer(group, topic, protocol=protocol).wait_assigned(PARTITIONS):
            comes_to_rest_at(lagwatch, group, 2 * visit + 1)
    comes_to_rest_at(lagwatch, group, 6)


def test_counting_goes_on_behind_an_open_transaction(kafka, topic, group, start_lagwatch):
    script = Script(kafka, group, topic, "eager")
    lagwatch = following(start_lagwatch(kafka, f"--group={group}"), group)
    kafka.transactions().send_offsets(group, {(topic, 0): 0})
    count = script.play(3)
    assert kafka.offsets("__consumer_offsets", "stable") != kafka.offsets("__consumer_offsets")
    comes_to_rest_at(lagwatch, group, count)
