"""Compares the alerts with the truth."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field

from days.episodes import Episode
from days.expectations import BLIND, DIGEST, EXPECTATIONS, LOST, MINUTE, PAUSE_WARNINGS, SPECIFIC, linger
from days.truth import Group, Incident, Truth, clock

CLUSTER = "(cluster)"
_SHORTEST_JOB_PAUSE = 100  # A shorter pause is well within the default grace period.


@dataclass
class Verdict:
    """Counts by kind of incident and by workload, under the headings of report.py."""

    kinds: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    workloads: dict[str, Counter[str]] = field(default_factory=lambda: defaultdict(Counter))
    failures: list[str] = field(default_factory=list)

    def add(self, other: "Verdict") -> None:
        for own, theirs in (self.kinds, other.kinds), (self.workloads, other.workloads):
            for name, counts in theirs.items():
                own[name].update(counts)
        self.failures += other.failures


def due(truth: Truth, incident: Incident) -> int | None:
    """When its alert must fire. None if the incident allows no judgement."""
    if incident.evident is None:
        return None
    if EXPECTATIONS[incident.kind].momentary:
        # It takes a poll before it, and a poll and a scrape after it, to know that it happened.
        if any(start < incident.evident + MINUTE and end > incident.evident - 30 for start, end in truth.downtime):
            return None
        last_chance = truth.length
    else:
        last_chance = incident.mended or truth.length
    time = truth.after(incident.evident, incident.grace + MINUTE)
    # No alert can begin while lagwatch is down, so the last minute starts again after any restart in it.
    for start, end in truth.downtime:
        if start <= time and end > time - MINUTE:
            time = end + MINUTE
    return time if time <= last_chance else None


class Judge:
    def __init__(self, seed: int, step: int, truth: Truth) -> None:
        self._seed = seed
        self._step = step
        self._truth = truth
        self._verdict = Verdict()

    def judge(self, episodes: Sequence[Episode]) -> Verdict:
        by_group = defaultdict(list)
        for episode in sorted(episodes):
            by_group[episode.group].append(episode)
        for group in self._truth.groups:
            own = by_group.pop(group.name, [])
            self._count_healthy_time(group)
            for incident in group.incidents:
                self._judge_incident(group, incident, own)
            for episode in own:
                self._judge_episode(group, episode)
        for others in by_group.values():
            for episode in others:
                if not self._is_true_of_cluster(episode):
                    self._false_alert(CLUSTER, CLUSTER, episode)
        return self._verdict

    def _count_healthy_time(self, group: Group) -> None:
        end = min(group.deleted, self._truth.length)
        seconds = end - group.born - sum((incident.recovered or end) - incident.began for incident in group.incidents)
        self._verdict.workloads[group.workload]["healthy seconds" if group.lives else "abandoned seconds"] += seconds

    def _judge_incident(self, group: Group, incident: Incident, episodes: Sequence[Episode]) -> None:
        expected = EXPECTATIONS[incident.kind]
        counts = self._verdict.kinds[incident.kind]
        deadline = due(self._truth, incident)
        counts["not judged" if deadline is None else "incidents"] += 1
        if deadline is None:
            return
        mended = incident.mended or self._truth.length
        fitting = [
            episode
            for episode in episodes
            if episode.alert in expected.alerts
            and episode.severity == expected.severity
            and episode.last >= incident.began
            and episode.first <= max(deadline, mended) + 10 * MINUTE
        ]
        if not fitting:
            self._fail(group, incident, "missed", f"no {' or '.join(sorted(expected.alerts))} by {clock(deadline)}")
            return
        counts["alerted"] += 1
        if (delay := fitting[0].first - deadline) > 0:
            self._fail(group, incident, "late", f"by {delay} s, {fitting[0]}")
        held = fitting[0].last
        for episode in fitting:
            if episode.first <= held + self._step:
                held = max(held, episode.last)
        if not expected.momentary and held + self._step < mended:
            self._fail(group, incident, "broken off", f"after {clock(held)}")

    def _judge_episode(self, group: Group, episode: Episode) -> None:
        incident = next((each for each in reversed(group.incidents) if each.began <= episode.first), None)
        if incident and episode.first <= (end := self._end_of(incident, episode.alert)):
            expected = EXPECTATIONS[incident.kind]
            true = expected.alerts | expected.also_true | ({LOST} if incident.lost_records else set())
            if episode.alert in SPECIFIC - true:
                self._fail(group, incident, "untrue", str(episode))
            elif episode.last > end:
                self._fail(group, incident, "lingered", str(episode))
        elif self._is_in_first_pause(group, episode):
            self._verdict.workloads[group.workload]["first-pause warnings"] += 1
        else:
            self._false_alert(group.workload, group.name, episode)

    def _end_of(self, incident: Incident, alert: str) -> int:
        if incident.recovered is None:
            return self._truth.length
        return self._truth.after(incident.recovered, linger(alert))

    def _is_in_first_pause(self, group: Group, episode: Episode) -> bool:
        is_job = group.usual_pause >= _SHORTEST_JOB_PAUSE
        if not is_job or episode.severity != "warning" or episode.alert not in PAUSE_WARNINGS:
            return False
        if group.first_pause_ended is None:
            return True
        # The run that ends the pause has its backlog to drain.
        drained = group.first_pause_ended + min(group.usual_pause // 5, 60 * MINUTE)
        return episode.first <= drained and episode.last <= self._truth.after(drained, linger(episode.alert))

    def _is_true_of_cluster(self, episode: Episode) -> bool:
        if episode.alert == DIGEST:
            return episode.severity == "info" and not episode.group
        long_downtime = [(start, end) for start, end in self._truth.downtime if end - start > MINUTE]
        return episode.alert in BLIND and all(
            any(start <= time <= end + 5 * MINUTE for start, end in long_downtime)
            for time in (episode.first, episode.last)
        )

    def _fail(self, group: Group, incident: Incident, fault: str, detail: str) -> None:
        self._verdict.kinds[incident.kind][fault] += 1
        self._verdict.failures.append(f"seed {self._seed} {group.name}: {fault}: {detail}; {describe(incident)}")

    def _false_alert(self, workload: str, group: str, episode: Episode) -> None:
        fault = "false page" if episode.severity == "critical" else "false warning"
        self._verdict.workloads[workload][f"{fault}s"] += 1
        self._verdict.failures.append(f"seed {self._seed} {group}: {fault}: {episode}")


def describe(incident: Incident) -> str:
    return (
        f"{incident.kind} began {clock(incident.began)}, evident {clock(incident.evident)}, grace {incident.grace} s, "
        f"mended {clock(incident.mended)}, recovered {clock(incident.recovered)}"
    )
