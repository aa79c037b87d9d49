"""The faults. Each does its harm, mends it, and returns when it is over."""

import contextlib
import functools
import random
import time
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from faults.soak.stage import CLIENT_ID, OFFSETS, PARTITIONS, TEAMS, TOPIC, Stage
from faults.soak.subject import Subject
from rig import KafkaError, eventually, wait_until
from rig.link import Link

_MOST_PASSING = 5


class Occasion(NamedTuple):
    stage: Stage
    subjects: Sequence[Subject]
    dice: random.Random


class Fault(NamedTuple):
    inflict: Callable[[Occasion], None]
    weight: float
    excludes: str  # Faults with the same word take turns.


def _insist(change: Callable[[], object], done_if: str = "") -> None:
    """Another fault may make a change fail, or lose its answer: then the next try says `done_if`."""

    def attempt() -> None:
        try:
            change()
        except KafkaError as refusal:
            if not done_if or done_if not in str(refusal):
                raise

    eventually(attempt, timeout=180, tolerate=(KafkaError, AssertionError))


def kill_broker(on: Occasion) -> None:
    broker = on.dice.choice(on.stage.kafka.brokers)
    broker.kill()
    broker.start()


def restart_broker(on: Occasion) -> None:
    on.dice.choice(on.stage.kafka.brokers).restart()


def freeze_broker(on: Occasion) -> None:
    """Sometimes for long enough to be replaced as leader and coordinator without knowing it."""
    broker = on.dice.choice(on.stage.kafka.brokers)
    broker.freeze()
    time.sleep(on.dice.uniform(0.5, 7))
    broker.thaw()


def _move(on: Occasion, topic: str) -> None:
    kafka, partition = on.stage.kafka, on.dice.randrange(PARTITIONS)
    order = on.dice.sample([1, 2, 3], 3)

    def move() -> None:
        kafka.reassign({(topic, partition): order})
        kafka.elect_preferred_leaders()
        assert kafka.describe_topic(topic)[partition]["leader"] == order[0]

    if eventually(lambda: kafka.describe_topic(topic), tolerate=KafkaError)[partition]["leader"] == order[0]:
        order.reverse()
    _insist(move)


def move_leader(on: Occasion) -> None:
    _move(on, TOPIC)


def move_coordinator(on: Occasion) -> None:
    _move(on, OFFSETS)


def reassign_partitions(on: Occasion) -> None:
    """Each partition leaves a broker, often its leader, and is then copied back to it."""
    kafka = on.stage.kafka

    def move(placement: Sequence[Sequence[int]]) -> None:
        kafka.reassign({(TOPIC, index): brokers for index, brokers in enumerate(placement)})
        # A new replica is listed before it has caught up. If the next move removed it by then, the
        # controller would wait for ever for it to be both in sync and gone.
        assert not (unfinished := kafka.reassignments()), unfinished
        assert (found := [partition["replicas"] for partition in kafka.describe_topic(TOPIC)]) == placement, found

    for replicas in (2, 3):
        _insist(functools.partial(move, [on.dice.sample([1, 2, 3], replicas) for _ in range(PARTITIONS)]))


def apply_quota(on: Occasion) -> None:
    def set_share(percent: float | None) -> None:
        _insist(lambda: on.stage.kafka.set_quota(CLIENT_ID, "request_percentage", percent))

    set_share(on.dice.choice([0.001, 0.01, 0.1]))
    time.sleep(on.dice.uniform(1, 5))
    set_share(None)


def _some_links(on: Occasion) -> list[Link]:
    return on.dice.sample(on.stage.links, on.dice.choice([1, 1, 2, 3]))


@contextlib.contextmanager
def _links_with(on: Occasion, **state: object) -> Iterator[list[Link]]:
    links = _some_links(on)
    sound = {name: getattr(links[0], name) for name in state}
    for link in links:
        vars(link).update(state)
    yield links
    time.sleep(on.dice.uniform(0.5, 2.5))
    for link in links:
        vars(link).update(sound)


def cut_connections(on: Occasion) -> None:
    for link in _some_links(on):
        link.cut()


def refuse_connections(on: Occasion) -> None:
    with _links_with(on, refusing=True) as links:
        for link in links:
            link.cut()


def delay_connections(on: Occasion) -> None:
    with _links_with(on, round_trip=on.dice.choice([0.05, 0.3, 1, 3])):
        pass


def truncate_answers(on: Occasion) -> None:
    with _links_with(on, answer_budget=round(2 ** on.dice.uniform(0, 13))):
        pass


def _name(on: Occasion) -> str:
    """Half of the names come back, and half never do."""
    return f"passing-{on.dice.choice([on.dice.randrange(_MOST_PASSING), on.dice.getrandbits(48)])}"


def _drop_topic(stage: Stage, topic: str) -> None:
    _insist(lambda: stage.kafka.delete_topics(topic), "UnknownTopicOrPartition")
    del stage.passing_topics[topic]


def create_topic(on: Occasion) -> None:
    topic, partitions = _name(on), on.dice.randint(1, 3)
    if topic in on.stage.passing_topics:
        _drop_topic(on.stage, topic)
    elif len(on.stage.passing_topics) == _MOST_PASSING:
        delete_topic(on)
    _insist(lambda: on.stage.kafka.create_topic(topic, partitions), "TopicExists")
    on.stage.passing_topics[topic] = partitions


def _some_topic(on: Occasion) -> str:
    if not on.stage.passing_topics:
        create_topic(on)
    return on.dice.choice(list(on.stage.passing_topics))


def grow_topic(on: Occasion) -> None:
    topic = _some_topic(on)
    on.stage.passing_topics[topic] += 1
    _insist(lambda: on.stage.kafka.grow_topic(topic, on.stage.passing_topics[topic]), "already has")


def delete_topic(on: Occasion) -> None:
    _drop_topic(on.stage, _some_topic(on))


def create_group(on: Occasion) -> None:
    """It also commits on a passing topic, which may then be deleted under it."""
    if len(on.stage.passing_groups) == _MOST_PASSING:
        delete_group(on)
    # Never lower than before: while coordinators move, that is rightly doubted for longer than a recovery may take.
    commit = on.stage.ledger.books().ends.acknowledged[0]
    group, topic = _name(on), _some_topic(on)
    _insist(lambda: on.stage.kafka.commit(group, {(TOPIC, 0): commit, (topic, 0): 0}))
    on.stage.passing_groups[group] = commit


def delete_group(on: Occasion) -> None:
    if not on.stage.passing_groups:
        create_group(on)
    group = on.dice.choice(list(on.stage.passing_groups))
    _insist(lambda: on.stage.kafka.delete_groups(group), "GroupIdNotFound")
    del on.stage.passing_groups[group]


def rebalance(on: Occasion) -> None:
    team = on.dice.choice(TEAMS)
    with on.stage.kafka.consumer(team, TOPIC, protocol=team, commit_every=1) as visitor:
        wait_until(lambda: visitor.status()["assignments"], f"a member to join {team}", timeout=180)


def step_clock(on: Occasion) -> None:
    offset = on.stage.clock_offset
    on.stage.set_clock(on.dice.choice([step for step in (0, -3600, 3600, -30 * 86400, 30 * 86400) if step != offset]))


def scrape_storm(on: Occasion) -> None:
    on.dice.choice(on.subjects).check_storm(clients=100)


def pause_lagwatch(on: Occasion) -> None:
    """Sometimes for longer than its time-out, and than its numbers may be served."""
    with contextlib.ExitStack() as paused:
        for subject in on.dice.sample(on.subjects, on.dice.randint(1, len(on.subjects))):
            paused.enter_context(subject.paused())
        time.sleep(on.dice.uniform(0.2, 6))


# A broker takes many seconds to start, so those faults are rare.
FAULTS = [
    Fault(kill_broker, 0.15, "broker"),
    Fault(restart_broker, 0.1, "broker"),
    Fault(freeze_broker, 0.35, "broker"),
    Fault(move_leader, 1, "leader"),
    Fault(reassign_partitions, 1, "leader"),
    Fault(move_coordinator, 1, "coordinator"),
    Fault(cut_connections, 1.5, "cut"),
    Fault(refuse_connections, 0.7, "refuse"),
    Fault(delay_connections, 0.7, "delay"),
    Fault(truncate_answers, 1, "truncate"),
    Fault(apply_quota, 0.7, "quota"),
    Fault(create_topic, 1, "catalogue"),
    Fault(grow_topic, 0.7, "catalogue"),
    Fault(delete_topic, 0.7, "catalogue"),
    Fault(create_group, 1, "catalogue"),
    Fault(delete_group, 0.7, "catalogue"),
    Fault(rebalance, 0.7, "rebalance"),
    Fault(step_clock, 0.7, "clock"),
    Fault(scrape_storm, 0.4, "lagwatch"),
    Fault(pause_lagwatch, 0.7, "lagwatch"),
]
