"""How to start each exporter, and where its page holds the lag.

The peers are set up to serve no more than lagwatch does by default, and lose their limits on size.
"""

import dataclasses
import json
import re
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

from bench.options import Options
from bench.shapes import INTERVAL, Lags
from rig.lagwatch import BINARY


class Site(NamedTuple):
    servers: str
    port: int
    interval: float
    directory: Path


class Launch(NamedTuple):
    arguments: Sequence[str] = ()
    environment: dict[str, str] | None = None


@dataclasses.dataclass(frozen=True)
class Exporter:
    name: str
    path: Path
    launch: Callable[[Site], Launch]
    lag_series: tuple[str, str, str, str]  # The metric, and its labels for group, topic and partition.
    polls_series: str | None = None  # The counter of its polls, if it has one.
    interval: float = INTERVAL
    collects_in_scrape: bool = False  # Otherwise it works between scrapes too.
    own_group: str | None = None  # A group that is not in Kafka, under which it reports its own progress.

    def wrong_lags(self, page: bytes, truth: Lags) -> int:
        """How many partitions' lag is missing, surplus or not the true one. A truth of None allows any."""
        metric, *labels = self.lag_series
        captures = "".join(rf'(?=.*[{{,]{label}="([^"]*)")' for label in labels)
        served = re.findall(rf"\n{metric}(?=\{{){captures}.* (\S+)".encode(), page)
        served = [series for series in served if series[0].decode() != self.own_group]
        right = set()
        for group, topic, partition, lag in served:
            if truth.get((group.decode(), topic.decode()), [])[int(partition) :][:1] in ([float(lag)], [None]):
                right.add((group, topic, partition))
        return max(len(served), sum(map(len, truth.values()))) - len(right)


def lagwatch(*flags: str) -> Exporter:
    """With every default on, unless `flags` say otherwise."""

    def launch(site: Site) -> Launch:
        where = [f"--kafka.server={site.servers}", f"--web.listen-address=127.0.0.1:{site.port}"]
        return Launch([*where, f"--poll.interval={site.interval:g}s", *flags])

    return Exporter("lagwatch", BINARY, launch, _KAFKA_EXPORTER_LAG, "lagwatch_polls_total")


def peers(options: Options) -> list[Exporter]:
    return [PEERS[kind](kind, path) for kind, path in options.peers]


def _kafka_exporter(site: Site) -> Launch:
    servers = [f"--kafka.server={server}" for server in site.servers.split(",")]
    return Launch([*servers, f"--web.listen-address=127.0.0.1:{site.port}"])


def _kminion(site: Site) -> Launch:
    return Launch(
        environment={
            "KAFKA_BROKERS": site.servers,
            "EXPORTER_HOST": "127.0.0.1",
            "EXPORTER_PORT": str(site.port),
            "MINION_LOGDIRS_ENABLED": "false",
        }
    )


def _kafka_lag_exporter(site: Site) -> Launch:
    file = site.directory / "config.yaml"
    settings = {
        "pollIntervalSeconds": round(site.interval),
        "kafkaClientTimeoutSeconds": 60,
        # All but the seconds of each partition, which lagwatch serves only on request.
        "metricAllowlist": ["(offset|_lag|max_lag_seconds|_ms)$"],
        "clusters": [{"name": "bench", "bootstrapBrokers": site.servers}],
        "sinks": {"prometheus": {"port": site.port, "bindAddress": "127.0.0.1", "maxTimeSeries": 0}},
    }
    file.write_text(json.dumps(settings))
    return Launch(["--config", str(file)])


def _burrow(site: Site) -> Launch:
    servers = site.servers.split(",")
    settings = {
        "general": {"pidfile": str(site.directory / "burrow.pid")},
        "httpserver": {"default": {"address": f"127.0.0.1:{site.port}"}},
        "cluster": {"bench": {"class-name": "kafka", "servers": servers, "offset-refresh": round(site.interval)}},
        "consumer": {"bench": {"class-name": "kafka", "cluster": "bench", "servers": servers}},
        # It keeps a group's lag for 10 s by default, so every other scrape would repeat the one before.
        "evaluator": {"default": {"class-name": "caching", "expire-cache": max(1, round(site.interval / 5))}},
    }
    (site.directory / "burrow.json").write_text(json.dumps(settings))
    return Launch(["--config-dir", str(site.directory)])


_KAFKA_EXPORTER_LAG = ("kafka_consumergroup_lag", "consumergroup", "topic", "partition")
_KMINION_LAG = ("kminion_kafka_consumer_group_topic_partition_lag", "group_id", "topic_name", "partition_id")
_LAG_EXPORTER_LAG = ("kafka_consumergroup_group_lag", "group", "topic", "partition")
# The last end that it asked for, less the last commit that it has replayed: the true lag once the crowd rests.
_BURROW_LAG = ("burrow_kafka_consumer_partition_lag", "consumer_group", "topic", "partition")

PEERS: dict[str, Callable[[str, Path], Exporter]] = {
    "kafka_exporter": lambda *program: Exporter(
        *program, _kafka_exporter, _KAFKA_EXPORTER_LAG, collects_in_scrape=True
    ),
    "kminion": lambda *program: Exporter(*program, _kminion, _KMINION_LAG, collects_in_scrape=True),
    "burrow": lambda *program: Exporter(*program, _burrow, _BURROW_LAG, own_group="burrow-bench"),
    "kafka-lag-exporter": lambda *program: Exporter(
        *program, _kafka_lag_exporter, _LAG_EXPORTER_LAG, "kafka_lag_exporter_polls_total"
    ),
}
