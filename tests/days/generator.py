"""Runs the C++ program that plays a cluster."""

import re
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path

import yaml

from days.truth import Truth
from rig.processes import ROOT

GENERATOR = ROOT / "build/days_generator"


@dataclass(frozen=True)
class Cluster:
    """The same values always give the same days."""

    seed: int
    slice: bool = False  # Four hours that are packed with incidents.
    step: int = 30  # Seconds between scrapes, and between evaluations.
    rules: Path = ROOT / "deploy/prometheus/rules.yml"


@dataclass(frozen=True)
class Days:
    truth: Truth
    series: dict[str, str]  # Values by name and labels, as promtool takes them.
    trace: list[tuple[int, str]]


def families_read(rules: Path) -> list[str]:
    expressions = " ".join(
        rule["expr"] for group in yaml.safe_load(rules.read_text())["groups"] for rule in group["rules"]
    )
    return sorted(set(re.findall(r"(?<![\w:])(?:kafka|lagwatch|process)_\w+(?![\w:])", expressions)))


def generate(cluster: Cluster, traced_group: str = "-") -> Days:
    with tempfile.TemporaryDirectory(prefix="lagwatch-days-") as name:
        size = "slice" if cluster.slice else "full"
        command = [GENERATOR, name, str(cluster.seed), size, str(cluster.step), traced_group]
        trace = subprocess.check_output([*command, *families_read(cluster.rules)], text=True)
        return Days(
            truth=Truth.parse(Path(name, "truth.json").read_text()),
            series=dict(line.split("\t ") for line in Path(name, "series.txt").read_text().splitlines()),
            trace=[(int(time), text) for time, text in (line.split("\t", 1) for line in trace.splitlines())],
        )
