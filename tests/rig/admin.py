"""What Kafka's admin client and command-line tools can do to a cluster, and tell about it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, NamedTuple

from rig.driver import Driver, KafkaError
from rig.waiting import eventually

type Partition = tuple[str, int]
type Offsets = Mapping[Partition, int]
type Settings = Mapping[str, object]


def rows(values: Mapping[Partition, object]) -> list[list[object]]:
    return [[*partition, value] for partition, value in values.items()]


class ToolRow(NamedTuple):
    """A line of `kafka-consumer-groups --describe`; None where it prints a dash."""

    committed: int | None
    end: int | None
    lag: int | None
    client_id: str | None


class Admin:
    """Part of Cluster. Every change is in force when its method returns, unless the method says not."""

    driver: Driver
    internal_bootstrap: str

    def __init__(self) -> None:
        self._created_topics: list[str] = []

    def live_brokers(self) -> list[int]:
        return sorted(self.driver.call("brokers"))

    def topics(self) -> set[str]:
        """Internal topics too."""
        return set(self.driver.call("topics"))

    def create_topic(
        self,
        name: str,
        partitions: int = 1,
        *,
        replicas: int = 1,
        placement: Sequence[Sequence[int]] = (),
        config: Settings | None = None,
    ) -> str:
        """`placement` lists each partition's brokers, leader first. Returns the name."""
        self.create_topics([name], partitions, replicas=replicas, placement=placement, config=config)
        return name

    def create_topics(
        self,
        names: Sequence[str],
        partitions: int = 1,
        *,
        replicas: int = 1,
        placement: Sequence[Sequence[int]] = (),
        config: Settings | None = None,
    ) -> None:
        shape = {"partitions": partitions, "replicas": replicas, "placement": placement, "config": config}
        self.driver.call("create_topics", topics=[{"name": name, **shape} for name in names])
        self._created_topics += names
        self._wait_for_leaders([(name, index) for name in names for index in range(len(placement) or partitions)])

    def grow_topic(self, topic: str, partitions: int) -> None:
        self.driver.call("grow_topic", topic=topic, count=partitions)
        self._wait_for_leaders([(topic, index) for index in range(partitions)])

    def delete_topics(self, *topics: str) -> None:
        self.driver.call("delete_topics", topics=topics)

        def gone() -> None:
            assert self.topics().isdisjoint(topics)

        eventually(gone)

    def describe_topic(self, topic: str) -> list[dict[str, Any]]:
        """For each partition: leader (-1 for none), replicas and isr."""
        return self.driver.call("describe_topic", topic=topic)

    def partitions(self, topic: str) -> list[Partition]:
        return [(topic, index) for index in range(len(self.describe_topic(topic)))]

    def reassign(self, replicas: Mapping[Partition, Sequence[int]]) -> None:
        """Only starts the move."""
        self.driver.call("reassign", replicas=rows(replicas))

    def reassignments(self) -> list[list[object]]:
        """The moves that the controller has not finished, as [topic, partition, description]."""
        return self.driver.call("reassignments")

    def elect_preferred_leaders(self) -> None:
        """Only starts the elections."""
        self.driver.call("elect_leaders")

    def configure(self, kind: str, name: str, config: Settings) -> None:
        """Sets dynamic settings of a "topic", "broker" or "group". Brokers apply them a moment later."""
        self.driver.call("configure", type=kind, name=name, config=config)

    def set_quota(self, client_id: str, kind: str, value: float | None) -> None:
        """As in ("lagwatch", "request_percentage", 0.1); None lifts it. Brokers apply it a moment later."""
        self.driver.call("set_quota", client_id=client_id, type=kind, value=value)

    def unregister_broker(self, node_id: int) -> None:
        """Has the cluster give up on a dead broker now, and not when its session ends."""
        self.driver.call("unregister_broker", broker=node_id)

    def delete_records(self, before: Offsets) -> None:
        self.driver.call("delete_records", offsets=rows(before))

    def offsets(self, topic: str, at: str | int = "end") -> list[int]:
        """By partition, at "start", "end", "stable" or a time in milliseconds."""
        found = self.driver.call("list_offsets", partitions=self.partitions(topic), at=at)
        return [offset for _, _, offset in sorted(found)]

    def commit(self, group: str, offsets: Offsets, *, metadata: str = "") -> None:
        """Commits without joining, which Kafka allows only while the group has no members."""
        self.driver.call("commit", groups=[{"group": group, "offsets": rows(offsets), "metadata": metadata}])

    def commit_many(self, groups: Mapping[str, Offsets]) -> None:
        self.driver.call("commit", groups=[{"group": group, "offsets": rows(at)} for group, at in groups.items()])

    def start_share_group(self, group: str, topic: str) -> None:
        """Has it begin at offset 0 of each partition. It must have no members."""
        offsets = rows(dict.fromkeys(self.partitions(topic), 0))
        eventually(lambda: self.driver.call("set_share_offsets", group=group, offsets=offsets), tolerate=KafkaError)

    def committed(self, group: str) -> dict[Partition, int]:
        return {(topic, index): offset for topic, index, offset in self.driver.call("committed", group=group)}

    def delete_offsets(self, group: str, partitions: Iterable[Partition]) -> None:
        self.driver.call("delete_offsets", group=group, partitions=list(partitions))

    def groups(self) -> dict[str, dict[str, str]]:
        """For each group: type, protocol and state, as ListGroups gives them."""
        return {listing.pop("group"): listing for listing in self.driver.call("groups")}

    def describe_group(self, group: str, kind: str = "consumer") -> dict[str, Any]:
        """The state, coordinator, epoch and count of members of a "consumer", "streams" or "share" group.

        Kafka does not tell a classic group's generation (epoch is -1); Consumer.status() does.
        """
        return self.driver.call("describe_group", group=group, type=kind)

    def wait_for_group(self, group: str, *, members: int, state: str = "Stable", kind: str = "consumer") -> None:
        def reached() -> None:
            found = self.describe_group(group, kind)
            assert (found["state"], found["members"]) == (state, members), f"{group} is {found}"

        eventually(reached, tolerate=(AssertionError, KafkaError))

    def delete_groups(self, *groups: str) -> None:
        self.driver.call("delete_groups", groups=groups)

    def create_acl(
        self,
        principal: str,
        operation: str,
        kind: str,
        name: str,
        *,
        pattern: str = "literal",
        permission: str = "allow",
    ) -> dict[str, str]:
        """As in ("User:lagwatch", "describe", "topic", "*"). Brokers apply it a moment later."""
        acl = {"principal": principal, "operation": operation, "type": kind, "name": name}
        acl |= {"pattern": pattern, "permission": permission}
        self.driver.call("create_acl", **acl)
        return acl

    def delete_acl(self, acl: Mapping[str, str]) -> None:
        """Takes what create_acl returned."""
        assert self.driver.call("delete_acl", **acl) == 1

    def set_scram_password(self, user: str, password: str, mechanism: str = "SCRAM-SHA-256") -> None:
        """Brokers apply it a moment later."""
        self.driver.call("set_scram_password", user=user, password=password, mechanism=mechanism)

    def tool(self, name: str, *args: str) -> str:
        """What kafka-consumer-groups, kafka-share-groups, kafka-streams-groups or kafka-transactions prints."""
        return self.driver.call("tool", name=name, args=["--bootstrap-server", self.internal_bootstrap, *args])

    def consumer_groups_tool(self, *args: str) -> str:
        """What kafka-consumer-groups prints."""
        return self.tool("kafka-consumer-groups", *args)

    def described_by_tool(self, *groups: str) -> dict[tuple[str, str, int], ToolRow]:
        """`kafka-consumer-groups --describe` by (group, topic, partition), for names without spaces."""
        table = {}
        for line in self.consumer_groups_tool("--describe", *(f"--group={group}" for group in groups)).splitlines():
            cells = [None if cell == "-" else cell for cell in line.split()]
            if cells and cells[0] in groups:
                group, topic, partition, *numbers, _member, _host, client_id = cells
                table[group, topic, int(partition)] = ToolRow(*(n and int(n) for n in numbers), client_id)
        return table

    def rows_by_tool(self, kind: str, group: str, *args: str) -> list[list[str]]:
        """The cells after the group's name, from --describe of the tool for "share" or "streams" groups."""
        printed = self.tool(f"kafka-{kind}-groups", "--describe", f"--group={group}", *args)
        return [line.split()[1:] for line in printed.splitlines() if line.startswith(f"{group} ")]

    def share_offsets_by_tool(self, group: str) -> dict[Partition, ToolRow]:
        """`committed` is the start offset."""
        table = {}
        for topic, partition, *numbers in self.rows_by_tool("share", group):
            start, lag = (None if cell == "-" else int(cell) for cell in numbers)
            table[topic, int(partition)] = ToolRow(start, None, lag, None)
        return table

    def wait_for_share_lag(self, group: str, lag: int) -> None:
        def reached() -> None:
            assert {row.lag for row in self.share_offsets_by_tool(group).values()} == {lag}

        eventually(reached, tolerate=(AssertionError, KafkaError))

    def streams_tasks_by_tool(self, group: str) -> dict[tuple[str, int], str]:
        """The member that has each active task, by subtopology and partition."""
        tasks = {}
        for member, _process, _client, *assignment in self.rows_by_tool("streams", group, "--members"):
            active = " ".join(assignment).partition("STANDBY")[0]
            for subtopology, partitions in re.findall(r"(\w+):\[([\d,]+)\]", active):
                tasks |= {(subtopology, int(index)): member for index in partitions.split(",")}
        return tasks

    def _wait_for_leaders(self, partitions: Sequence[Partition]) -> None:
        eventually(lambda: self.driver.call("list_offsets", partitions=partitions, at="end"), tolerate=KafkaError)
