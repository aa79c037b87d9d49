"""A strict reader of Prometheus's text format: every page that any test reads is held to these rules."""

import math
import re
from typing import NamedTuple

_NAME = r"[a-zA-Z_][a-zA-Z0-9_]*"
_QUOTED = r'(?:[^"\\\n]|\\[\\"n])*'
_LABEL = re.compile(rf'({_NAME})="({_QUOTED})"')
_PAIR = rf'{_NAME}="{_QUOTED}"'
_SAMPLE = re.compile(rf"({_NAME})(?:\{{({_PAIR}(?:,{_PAIR})*)\}})? ([-+]?(?:Inf|[0-9.]+(?:[eE][-+]?[0-9]+)?))")
_COMMENT = re.compile(rf"# (HELP|TYPE) ({_NAME}) (.+)")
_TYPES = {"counter", "gauge", "histogram", "summary"}
_MAY_BE_INFINITE = {"kafka_consumergroup_lag_uncertainty_seconds", "kafka_consumergroup_standstill_backlog_seconds"}


class BadPage(Exception):
    """No wait tolerates this: a page must be right every time."""


class Sample(NamedTuple):
    name: str
    labels: dict[str, str]
    value: float


class Metrics:
    """One page. Label arguments select series; labels that are not named may have any value."""

    def __init__(self, text: str) -> None:
        self.text = text
        self.types: dict[str, str] = {}
        self.samples = _parse(text, self.types)

    def __repr__(self) -> str:
        return f"<{len(self.samples)} series>"

    def select(self, name: str | None = None, /, **labels: object) -> list[Sample]:
        wanted = {key: str(value) for key, value in labels.items()}.items()
        return [s for s in self.samples if name in (None, s.name) and wanted <= s.labels.items()]

    def value(self, name: str, /, **labels: object) -> float | None:
        """The one matching series' value; None if there is none."""
        found = self.select(name, **labels)
        if len(found) > 1:
            raise LookupError(f"more than one series matches: {found}")
        return found[0].value if found else None

    def by(self, label: str, name: str, /, **labels: object) -> dict[str, float]:
        """The matching series' values by one label, which must tell them apart."""
        found = self.select(name, **labels)
        values = {sample.labels.get(label, ""): sample.value for sample in found}
        if len(values) < len(found):
            raise LookupError(f"{label} does not tell these apart: {found}")
        return values

    def group(self, group: str) -> "Group":
        return Group(self, group)


class Group:
    """The series of one consumer group, named without `kafka_consumergroup_`."""

    def __init__(self, metrics: Metrics, group: str) -> None:
        self._metrics = metrics
        self._group = group
        self.samples = metrics.select(consumergroup=group)

    def __repr__(self) -> str:
        return f"<group {self._group!r}>"

    def value(self, name: str, /, **labels: object) -> float | None:
        return self._metrics.value(f"kafka_consumergroup_{name}", consumergroup=self._group, **labels)

    def by(self, label: str, name: str, /, **labels: object) -> dict[str, float]:
        return self._metrics.by(label, f"kafka_consumergroup_{name}", consumergroup=self._group, **labels)

    def lags(self, topic: str) -> dict[int, float]:
        """By partition."""
        return {int(partition): lag for partition, lag in self.by("partition", "lag", topic=topic).items()}

    def flags(self, topic: str) -> dict[str, float]:
        """Flagged partitions by reason."""
        return self.by("reason", "flagged_partitions", topic=topic)

    @property
    def state(self) -> str | None:
        return self._only("state", "state")

    @property
    def status(self) -> str | None:
        return self._only("status", "status")

    @property
    def protocol(self) -> str | None:
        return self._only("protocol", "info")

    def _only(self, label: str, name: str) -> str | None:
        return None if self.value(name) is None else next(iter(self.by(label, name)))


def _parse(text: str, types: dict[str, str]) -> list[Sample]:
    *lines, rest = text.split("\n")
    if rest:
        raise BadPage(f"the last line is cut short: {rest!r}")
    samples = []
    seen: set[object] = set()
    family = None
    for line in lines:
        if comment := _COMMENT.fullmatch(line):
            kind, family, detail = comment.groups()
            identity: object = (kind, family)
            if kind == "TYPE":
                types[family] = detail
        else:
            sample = _parse_sample(line)
            suffixes = ("", "_bucket", "_sum", "_count") if types.get(family) in ("histogram", "summary") else ("",)
            if types.get(family) not in _TYPES or sample.name not in [family + suffix for suffix in suffixes]:
                raise BadPage(f"not under its own TYPE line: {line!r}")
            # To Prometheus an empty label is an absent one.
            identity = (sample.name, frozenset(pair for pair in sample.labels.items() if pair[1]))
            samples.append(sample)
        if identity in seen:
            raise BadPage(f"repeated: {line!r}")
        seen.add(identity)
    return samples


def _parse_sample(line: str) -> Sample:
    match = _SAMPLE.fullmatch(line)
    if not match:
        raise BadPage(f"malformed: {line!r}")
    name, value = match[1], float(match[3])
    pairs = _LABEL.findall(match[2] or "")
    labels = {key: re.sub(r"\\(.)", lambda m: "\n" if m[1] == "n" else m[1], quoted) for key, quoted in pairs}
    if len(labels) < len(pairs):
        raise BadPage(f"a label is repeated: {line!r}")
    if math.isinf(value) and name not in _MAY_BE_INFINITE:
        raise BadPage(f"infinite: {line!r}")
    if value < 0 and name.startswith("kafka_"):
        raise BadPage(f"negative: {line!r}")
    return Sample(name, labels, value)
