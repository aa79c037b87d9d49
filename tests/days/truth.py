"""What really happened in one cluster. Times are seconds since Prometheus started."""

import json
from dataclasses import dataclass
from typing import Self

type Span = tuple[int, int]


@dataclass(frozen=True)
class Incident:
    """incidents.h explains the fields."""

    kind: str
    began: int
    evident: int | None
    grace: int
    mended: int | None
    recovered: int | None
    lost_records: bool


@dataclass(frozen=True)
class Group:
    name: str
    workload: str
    lives: bool  # False if it is abandoned or thrown away.
    born: int
    deleted: int
    usual_pause: int
    first_pause_ended: int | None  # The first that was watched from its start.
    incidents: list[Incident]


@dataclass(frozen=True)
class Truth:
    length: int
    lagwatch_down: list[Span]
    kafka_down: list[Span]
    groups: list[Group]

    @classmethod
    def parse(cls, text: str) -> Self:
        cluster = json.loads(text)
        groups = [
            Group(**group | {"incidents": [Incident(**incident) for incident in group["incidents"]]})
            for group in cluster["groups"]
        ]
        return cls(**cluster | {"groups": groups})

    @property
    def downtime(self) -> list[Span]:
        return sorted([*self.lagwatch_down, *self.kafka_down])

    def after(self, time: int, seconds: int) -> int:
        """When `seconds` have passed since `time`, not counting downtime of over a minute."""
        for start, end in self.downtime:
            if end - start > 60 and end > time and start < time + seconds:
                seconds -= max(0, start - time)
                time = end
        return time + seconds


def clock(time: int | None) -> str:
    """As hours, minutes and seconds; a day is 24 hours."""
    if time is None:
        return "never"
    return f"{'-' if time < 0 else ''}{abs(time) // 3600}:{abs(time) // 60 % 60:02}:{abs(time) % 60:02}"
