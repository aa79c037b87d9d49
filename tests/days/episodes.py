"""Evaluates the rules in promtool, and finds when each alert fired."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

import yaml

from days.generator import Cluster
from days.truth import clock

# promtool can only compare results. So these rules keep a series for each episode, with its start as a label
# and the time as its value, and a test that expects none of them prints them all.
_FIRING = 'group by (alertname, severity, consumergroup) (ALERTS{alertstate="firing"})'
_RECORDER = {
    "name": "days",
    "rules": [
        {"record": "days:since", "expr": f"(days:since or {_FIRING} * time()) and {_FIRING}"},
        {"record": "days:episode", "expr": 'count_values without () ("since", days:since) * time()'},
    ],
}
_WINDOW = 12 * 3600  # A query in promtool may hold only 10,000 samples.


@dataclass(frozen=True, order=True)
class Episode:
    first: int  # The first and last evaluations in which it fired.
    last: int
    alert: str
    severity: str
    group: str  # Empty for an alert about the whole cluster.

    def __str__(self) -> str:
        return f"{self.alert} ({self.severity}) from {clock(self.first)} to {clock(self.last)}"


def find_episodes(promtool: str, cluster: Cluster, series: Mapping[str, str], length: int) -> list[Episode]:
    ends = [*range(_WINDOW, length, _WINDOW), length]
    # `up` is asked for too, so that no alerts and no answer cannot be confused.
    query = f"max_over_time(days:episode[{_WINDOW}s]) or group(count_over_time(up[{_WINDOW}s] offset 1m))"
    output = _run_promtool(promtool, cluster, series, [{"expr": query, "eval_time": f"{end}s"} for end in ends])
    answers = re.findall(r"^\s*got: ?(.*\{\} 1E\+00.*)$", output, re.MULTILINE)
    if len(answers) != len(ends):
        raise RuntimeError(f"promtool did not evaluate the rules for seed {cluster.seed}:\n{output[:4000]}")

    lasts = {}
    for text, value in re.findall(r"\{(alertname=.*?)\} ([\d.E+]+)", " ".join(answers)):
        labels = dict(re.findall(r'(\w+)="(.*?)"', text))
        key = int(labels["since"]), labels["alertname"], labels.get("severity", ""), labels.get("consumergroup", "")
        lasts[key] = round(float(value))  # Later windows come later.
    return sorted(Episode(first, last, *names) for (first, *names), last in lasts.items())


def _run_promtool(promtool: str, cluster: Cluster, series: Mapping[str, str], queries: list[dict[str, str]]) -> str:
    groups = [*yaml.safe_load(cluster.rules.read_text())["groups"], _RECORDER]
    inputs = [{"series": name, "values": values} for name, values in series.items()]
    test = {
        "rule_files": [str(cluster.rules.resolve()), "recorder.yml"],
        "evaluation_interval": f"{cluster.step}s",
        "group_eval_order": [group["name"] for group in groups],
        "tests": [{"interval": f"{cluster.step}s", "input_series": inputs, "promql_expr_test": queries}],
    }
    with tempfile.TemporaryDirectory(prefix="lagwatch-days-") as name:
        Path(name, "recorder.yml").write_text(json.dumps({"groups": [_RECORDER]}))
        Path(name, "test.yml").write_text(json.dumps(test))
        # Clusters run side by side, so each gets one thread. Fewer collections make it faster.
        environment = os.environ | {"GOMAXPROCS": "1", "GOGC": "400", "TMPDIR": name}
        command = [promtool, "test", "rules", f"{name}/test.yml"]
        result = subprocess.run(command, env=environment, capture_output=True, text=True, check=False)
    return result.stdout + result.stderr
