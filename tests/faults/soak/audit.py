"""What every page must hold to, and what it must show once the faults are over."""

import collections
import functools
import re

from faults.soak.stage import BUSY, PARTITIONS, QUIET, TEAMS, TOPIC, Books, Bounds, Stage
from rig import Metrics
from rig.exposition import Sample

_OWN_PROCESS = re.compile(r"\n(?:# \w+ )?process_.*")


class Page:
    """A strictly parsed page, with the ledger's series at hand."""

    def __init__(self, text: str) -> None:
        self.metrics = Metrics(text)
        self.polls = int(self.metrics.value("lagwatch_polls_total") or 0)
        self.counters: dict[tuple[object, ...], float] = {}
        self._by_group: dict[tuple[str, str | None], list[Sample]] = collections.defaultdict(list)
        for sample in self.metrics.samples:
            if sample.name.endswith("_total"):
                self.counters[sample.name, *sample.labels.items()] = sample.value
            if sample.labels.get("topic", TOPIC) == TOPIC:
                self._by_group[sample.name, sample.labels.get("consumergroup")].append(sample)

    def by(self, label: str, name: str, group: str | None = None) -> dict[str | None, float]:
        return {sample.labels.get(label): sample.value for sample in self._by_group.get((name, group), [])}


_parse = functools.lru_cache(maxsize=16)(Page)


def read(text: str) -> Page:
    """Pages of one poll differ only in the process's own figures, so the rest is parsed once."""
    Metrics("".join(line[1:] + "\n" for line in _OWN_PROCESS.findall(text)))
    return _parse(_OWN_PROCESS.sub("", text))


def _is_fresh(value: float | None, partition: int, before: Bounds, after: Bounds, what: str) -> bool:
    if value is None:
        return False
    assert value <= after.attempted[partition], f"{what} on partition {partition} is {value}, past {after.attempted}"
    return value >= before.acknowledged[partition]


def check_truth(page: Page, groups: list[str], before: Books, after: Books, oldest: float) -> None:
    """`before` is from before the page's poll began, and `after` from after the page was served.

    No record is more than `oldest` seconds old.
    """
    ends = page.by("partition", "kafka_topic_partition_current_offset")
    fresh = sum(_is_fresh(ends.get(str(at)), at, before.ends, after.ends, "the end") for at in range(PARTITIONS))
    unknown = sum(page.by("topic", "kafka_topic_unknown_partitions").values())
    assert fresh + unknown >= PARTITIONS, f"ends {ends} with {unknown:g} unknown; before the poll {before.ends}"

    for group in groups:
        commits = page.by("partition", "kafka_consumergroup_current_offset", group)
        lags = page.by("partition", "kafka_consumergroup_lag", group)
        flags = page.by("reason", "kafka_consumergroup_flagged_partitions", group)
        seen = f"{group} has commits {commits}, lags {lags} and flags {flags}"
        fresh = 0
        for at in range(PARTITIONS):
            commit, lag = commits.get(str(at)), lags.get(str(at))
            if _is_fresh(commit, at, before.commits[group], after.commits[group], f"{group}'s commit"):
                fresh += lag is not None and before.ends.acknowledged[at] <= commit + lag <= after.ends.attempted[at]
        assert fresh + flags.get("unknown", 0) >= PARTITIONS, (
            f"{seen}; before the poll, commits {before.commits[group]} and ends {before.ends}"
        )
        assert flags.keys().isdisjoint({"uncommitted", "unowned", "ahead_of_log", "behind_log"}), seen
        assert sum(page.by("topic", "kafka_consumergroup_lag_sum", group).values()) == sum(lags.values()), seen
        for counter in ("rewinds_total", "rebalances_total"):
            assert page.by("", f"kafka_consumergroup_{counter}", group) == {None: 0}, f"{counter} is not 0: {seen}"

        # The clock is stepped by hours, so a wait that was measured on it would be far beyond this.
        seconds = page.by("topic", "kafka_consumergroup_lag_seconds", group).get(TOPIC, 0)
        doubt = page.by("topic", "kafka_consumergroup_lag_uncertainty_seconds", group).get(TOPIC, 0)
        assert seconds - doubt <= oldest, f"{group} is {seconds} ± {doubt} s late, but no record is over {oldest} s old"


def check_counters(earlier: Page, later: Page) -> None:
    fallen = {key: (was, now) for key, was in earlier.counters.items() if (now := later.counters.get(key, was)) < was}
    assert not fallen, f"counters fell: {fallen}"


def shortcomings(page: Page, groups: list[str], stage: Stage) -> list[str]:
    """What keeps the page from being whole. The values of the ledger's groups are left to check_truth."""
    metrics = page.metrics
    lists_cluster = QUIET[0] in groups
    topics = metrics.by("topic", "kafka_topic_partitions")
    commits = metrics.by("consumergroup", "kafka_consumergroup_current_offset", topic=TOPIC, partition=0)
    # A group that is deleted with backlog leaves its status behind.
    missing = metrics.by("consumergroup", "kafka_consumergroup_status", status="missing").keys() - {*TEAMS}
    found_and_wanted = {
        "up": (metrics.value("lagwatch_up"), 1),
        "brokers that are down": ([s for s in metrics.select("lagwatch_broker_up") if not s.value], []),
        "rebalance source": (metrics.by("source", "lagwatch_rebalance_source"), {"log": 1}),
        "unknown": (metrics.select("kafka_consumergroup_flagged_partitions", reason="unknown")[:3], []),
        "unknown ends": ([sample for sample in metrics.select("kafka_topic_unknown_partitions") if sample.value], []),
        "topics": (
            {topic: count for topic, count in topics.items() if not topic.startswith("__")},
            {TOPIC: PARTITIONS} | (stage.passing_topics if lists_cluster else {}),
        ),
        "deleted topics": ({s.labels["topic"] for s in metrics.samples if "topic" in s.labels} - topics.keys(), set()),
        "other groups": (
            metrics.by("consumergroup", "kafka_consumergroup_info").keys() - {*BUSY, *QUIET, *missing},
            {*TEAMS, *(stage.passing_groups if lists_cluster else [])},
        ),
        "passing groups' commits": (
            {group: commit for group, commit in commits.items() if group in stage.passing_groups},
            stage.passing_groups if lists_cluster else {},
        ),
    }
    return [f"{what}: {found}, not {wanted}" for what, (found, wanted) in found_and_wanted.items() if found != wanted]
