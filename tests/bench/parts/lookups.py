"""The page's API, and `describe` against kafka-consumer-groups, on a small cluster and on the reference."""

import subprocess
from collections.abc import Sequence
from pathlib import Path

from bench.api import median_seconds, print_api_times
from bench.options import Options
from bench.shapes import REFERENCE, Crowd, LargeCluster, built, group_name
from bench.shared_reference import reference
from bench.tables import print_table
from bench.targets import Target
from rig.jars import java
from rig.lagwatch import BINARY, environment

TIMES_FASTER = 10
RUNS = 9
GROUP = group_name(0)


def _time_command(command: Sequence[str | Path]) -> float:
    def run_once() -> None:
        done = subprocess.run(command, env=environment(), capture_output=True, check=True, timeout=1800)
        assert GROUP.encode() in done.stdout, done.stderr

    return median_seconds(run_once, RUNS)


def _time_all(name: str, kafka: LargeCluster, crowd: Crowd) -> dict[str, tuple[float, float]]:
    """Both commands list every partition. Only lagwatch also dates the backlog."""
    print_api_times(name, kafka, crowd)
    ours = [BINARY, "describe", "--partitions", f"--kafka.server={kafka.bootstrap}"]
    # The rig's JVM options start it sooner than Kafka's own script does.
    tool = java(kafka.version, [], "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand")
    theirs = [*tool, "--describe", f"--bootstrap-server={kafka.bootstrap}", "--timeout=600000"]
    crowd.move()
    times = {
        f"{name}, {scope}": (_time_command([*ours, flag]), _time_command([*theirs, flag]))
        for scope, flag in {"one group": f"--group={GROUP}", "all groups": "--all-groups"}.items()
    }
    crowd.rest()
    return times


def run(options: Options) -> list[Target]:
    with built(REFERENCE.scaled(0.01)) as small:
        times = _time_all("small", *small)
    times |= _time_all("reference", *reference(options.scale))
    print_table(
        f"Seconds to describe: the median of {RUNS} runs, or of those that begin within 10 s",
        ["Cluster", "lagwatch describe", "kafka-consumer-groups"],
        ([what, f"{ours:.3f}", f"{theirs:.2f}"] for what, (ours, theirs) in times.items()),
    )
    return [
        Target(f"Times faster: {what}", theirs / ours, TIMES_FASTER, at_least=True)
        for what, (ours, theirs) in times.items()
    ]
