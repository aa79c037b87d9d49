"""What each --metrics.detail costs a real Prometheus that runs the shipped rules, on the reference."""

import contextlib
import tempfile
import time
from pathlib import Path

from bench import exporters
from bench.comparison import MB
from bench.options import Options
from bench.running import cpu_seconds, peak_memory, started
from bench.shared_reference import reference
from bench.tables import print_table
from bench.targets import Target
from rig.processes import ROOT
from rig.prometheus import Prometheus

LEVELS = ["topic", "troubled", "partition", "full"]
SCRAPE_INTERVAL = 30
WARM_UP = 180  # Past the grace period, so that the groups without members are in trouble.
TIMED = 4 * SCRAPE_INTERVAL


def _start(level: str, servers: str, running: contextlib.ExitStack) -> Prometheus:
    lagwatch = running.enter_context(started(exporters.lagwatch(f"--metrics.detail={level}"), servers))
    directory = Path(running.enter_context(tempfile.TemporaryDirectory(prefix="lagwatch-bench-")))
    interval = f"{SCRAPE_INTERVAL}s"
    settings = {
        "global": {"scrape_interval": interval, "scrape_timeout": interval, "evaluation_interval": interval},
        "scrape_configs": [{"job_name": "lagwatch", "static_configs": [{"targets": [lagwatch.url.split("/")[2]]}]}],
        "rule_files": [str(ROOT / "deploy/prometheus/rules.yml")],
    }
    return running.enter_context(Prometheus(directory, [], settings))


def run(options: Options) -> list[Target]:
    kafka, crowd = reference(options.scale)
    rows, series = [], {}
    with contextlib.ExitStack() as running:
        crowd.move()
        running.callback(crowd.rest)
        servers = {level: _start(level, kafka.bootstrap, running) for level in LEVELS}
        time.sleep(WARM_UP)
        cpu_before = {level: cpu_seconds(server) for level, server in servers.items()}
        time.sleep(TIMED)
        used = {
            level: (cpu_seconds(server) - cpu_before[level], peak_memory(server)) for level, server in servers.items()
        }
        for level, server in servers.items():
            cpu, memory = used[level]
            [scraped] = server.query("scrape_samples_scraped")
            [added] = server.query(f"sum_over_time(scrape_series_added[{TIMED}s])")
            series[level] = scraped.value
            per_scrape = cpu * SCRAPE_INTERVAL / TIMED
            rows.append(
                [level, f"{scraped.value:,.0f}", f"{added.value:,.0f}", f"{per_scrape:.2f}", f"{memory / MB:,.0f}"]
            )
    print_table("In Prometheus", ["Detail", "Series", "New series", "CPU s", "Peak MB"], rows)
    return [Target("series: partition ÷ troubled", series["partition"] / series["troubled"], 10, at_least=True)]
