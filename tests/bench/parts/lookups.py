"""The page's API, and `describe` against kafka-consumer-groups, on a small and two large clusters."""

import statistics
import subprocess
import time
from collections.abc import Callable, Sequence
from pathlib import Path

from bench.comparison import Target, print_targets
from bench.options import Options
from bench.shapes import REFERENCE, SHAPES, LargeCluster, built, group_name
from bench.tables import print_table
from rig import Lagwatch, wait_until
from rig.jars import java
from rig.lagwatch import BINARY, environment

TIMES_FASTER = 10
GROUP = group_name(0)
REQUESTS = {
    "overview": "groups?history=true&limit=50",
    "search": "groups?history=true&limit=50&search=service-0001",
    "group": f"group?name={GROUP}&limit=50",
    "health": "clusters",
}


def median_seconds(action: Callable[[], object], runs: int) -> float:
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        action()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def time_command(command: Sequence[str | Path], runs: int) -> float:
    def run_once() -> None:
        done = subprocess.run(command, env=environment(), capture_output=True, check=True, timeout=1800)
        assert GROUP.encode() in done.stdout, done.stderr

    return median_seconds(run_once, runs)


def time_api(kafka: LargeCluster) -> list[str]:
    with Lagwatch(kafka, interval=None) as lagwatch:
        lagwatch.wait_polls(2)
        wait_until(lambda: lagwatch.api(REQUESTS["group"])["lag"] is not None, "the group's lag")
        return [
            f"{1000 * median_seconds(lambda path=path: lagwatch.get(f'/api/v1/{path}'), 25):.1f}"
            for path in REQUESTS.values()
        ]


def time_commands(kafka: LargeCluster, runs: int) -> dict[str, tuple[float, float]]:
    """Both list every partition. Only lagwatch also dates the backlog."""
    ours = [BINARY, "describe", "--partitions", f"--kafka.server={kafka.bootstrap}"]
    # The rig's JVM options start it sooner than Kafka's own script does.
    tool = java(kafka.version, [], "org.apache.kafka.tools.consumer.group.ConsumerGroupCommand")
    theirs = [*tool, "--describe", f"--bootstrap-server={kafka.bootstrap}", "--timeout=600000"]
    return {
        scope: (time_command([*ours, flag], runs), time_command([*theirs, flag], runs))
        for scope, flag in {"one group": f"--group={GROUP}", "all groups": "--all-groups"}.items()
    }


def run(options: Options) -> None:
    shapes = {"small": REFERENCE.scaled(0.01), "reference": REFERENCE, "abandoned": SHAPES["abandoned"]}
    api, commands = [], {}
    for name, full in shapes.items():
        shape = full if name == "small" else full.scaled(options.scale)
        with built(shape) as (kafka, crowd):
            crowd.move()
            api.append([f"{name}: {shape}", *time_api(kafka)])
            if name != "abandoned":
                commands |= {f"{name}, {scope}": times for scope, times in time_commands(kafka, options.polls).items()}
    print_table("Milliseconds for a request of the page", ["Cluster", *REQUESTS], api)
    print_table(
        "Seconds to describe",
        ["Cluster", "lagwatch describe", "kafka-consumer-groups"],
        ([what, f"{ours:.3f}", f"{theirs:.2f}"] for what, (ours, theirs) in commands.items()),
    )
    print_targets(
        [
            Target(f"Times faster: {what}", theirs / ours, TIMES_FASTER, at_least=True)
            for what, (ours, theirs) in commands.items()
        ]
    )
