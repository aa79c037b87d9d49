"""What every part of the benchmark is given."""

import dataclasses
from pathlib import Path


@dataclasses.dataclass(frozen=True)
class Options:
    peers: list[tuple[str, Path]]  # The kind and path of each other exporter.
    scale: float  # 1 for the published figures; less for a quick try.
    polls: int  # How many polls or scrapes a figure is taken over.
