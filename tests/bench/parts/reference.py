"""10,000 partitions, 1,000 groups and 100,000 commits, against the peers."""

from bench import exporters
from bench.broker_cpu import broker_cpu, idle_share
from bench.comparison import Comparison, against_best_peer, best_peer, compare, print_comparison
from bench.cost import Cost, measure
from bench.options import Options
from bench.shapes import REFERENCE, LargeCluster
from bench.shared_reference import plain_cost, reference
from bench.tables import print_table
from bench.targets import Target

NO_LOG = "--rebalances.source=poll"


def _with_defaults(found: Comparison, options: Options) -> list[Target]:
    targets = [
        against_best_peer(found, "CPU", "cpu", 6),
        Target("Requests a broker, besides fetches", found.lagwatch.most_questions, 20),
        against_best_peer(found, "Memory", "peak_memory", 5),
    ]
    if slow := found.peers.get("kafka_exporter"):
        targets.append(Target("CPU: kafka_exporter ÷ lagwatch", slow.cpu / found.lagwatch.cpu, 20, at_least=True))
    for peer in exporters.peers(options):
        if peer.collects_in_scrape and peer.name in found.peers:
            ratio = found.peers[peer.name].scrape_seconds / found.lagwatch.scrape_seconds
            targets.append(Target(f"Scrape time: {peer.name} ÷ lagwatch", ratio, 100, at_least=True))
    return targets


def _broker_cpu_ratio(kafka: LargeCluster, name: str, options: Options) -> float:
    peer = next(peer for peer in exporters.peers(options) if peer.name == name)
    seconds = 7 * options.polls
    idle = idle_share(kafka, seconds / 2)
    found = {
        f"lagwatch {NO_LOG}": broker_cpu(exporters.lagwatch(NO_LOG), kafka, seconds, idle),
        name: broker_cpu(peer, kafka, seconds, idle),
    }
    print_table(
        f"The brokers' CPU for one result, beyond the {idle:.3f} s a second that they take at rest",
        ["", "Broker CPU s", "Results"],
        ([exporter, f"{cpu:.3f}", f"{results:g}"] for exporter, (cpu, results) in found.items()),
    )
    (ours, _), (theirs, _) = found.values()
    return ours / theirs


def _without_the_log(found: Comparison, cost: Cost, kafka: LargeCluster, options: Options) -> list[Target]:
    peer = best_peer(found, "cpu")
    bytes_ratio = cost.traffic.bytes / found.peers[peer].traffic.bytes if peer else None
    cpu_ratio = _broker_cpu_ratio(kafka, peer, options) if peer else None
    return [
        against_best_peer(found._replace(lagwatch=cost), f"{NO_LOG}, CPU", "cpu", 12),
        Target(f"{NO_LOG}, broker CPU: lagwatch ÷ {peer or 'peer'}", cpu_ratio, 1),
        Target(f"{NO_LOG}, Kafka bytes: lagwatch ÷ {peer or 'peer'}", bytes_ratio, 1),
    ]


def run(options: Options) -> list[Target]:
    kafka, crowd = reference(options.scale)
    found = compare(REFERENCE.scaled(options.scale), kafka, crowd, options, plain_cost(options))
    no_log = measure(exporters.lagwatch(NO_LOG), kafka, crowd, options.polls)
    print_comparison(found, {f"lagwatch {NO_LOG}": no_log})
    return _with_defaults(found, options) + _without_the_log(found, no_log, kafka, options)
