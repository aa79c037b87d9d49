"""10,000 partitions, 1,000 groups and 100,000 commits, against the peers."""

from bench import exporters
from bench.comparison import Target, against_best_peer, compare, print_comparison, print_targets
from bench.cost import crowds_share
from bench.options import Options
from bench.shapes import REFERENCE, built


def run(options: Options) -> None:
    shape = REFERENCE.scaled(options.scale)
    with built(shape) as (kafka, crowd):
        found = compare(shape, kafka, crowd, options)
        print_comparison(found, crowds_share(kafka, crowd, options.polls))

    targets = against_best_peer(found, "CPU", "cpu", 3) + against_best_peer(found, "Memory", "peak_memory", 4)
    if slow := found.peers.get("kafka_exporter"):
        targets.append(Target("CPU: kafka_exporter ÷ lagwatch", slow.cpu / found.lagwatch.cpu, 20, at_least=True))
    for peer in exporters.peers(options):
        if not peer.polls_series and peer.name in found.peers:
            ratio = found.peers[peer.name].scrape_seconds / found.lagwatch.scrape_seconds
            targets.append(Target(f"Scrape time: {peer.name} ÷ lagwatch", ratio, 100, at_least=True))
    print_targets(targets)
