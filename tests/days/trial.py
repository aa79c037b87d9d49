"""One cluster, from its seed to its verdict."""

from days.episodes import find_episodes
from days.generator import Cluster, generate
from days.judge import Judge, Verdict, describe, due
from days.truth import clock


def try_cluster(promtool: str, cluster: Cluster) -> Verdict:
    days = generate(cluster)
    episodes = find_episodes(promtool, cluster, days.series, days.truth.length)
    return Judge(cluster.seed, cluster.step, days.truth).judge(episodes)


def explain(promtool: str | None, cluster: Cluster, name: str) -> None:
    """Prints one group's statuses and incidents in order of time, and its alerts if there is a promtool."""
    days = generate(cluster, name)
    truth = days.truth
    group = next((group for group in truth.groups if group.name == name), None)
    if group is None:
        raise SystemExit(f"Seed {cluster.seed} has no group {name}.")
    print(f"{name}: usual pause {group.usual_pause} s; the first ended {clock(group.first_pause_ended)}")
    lines = list(days.trace)
    for what, spans in ("lagwatch", truth.lagwatch_down), ("Kafka", truth.kafka_down):
        lines += [(start, f"-- {what} is down until {clock(end)}") for start, end in spans if start <= truth.length]
    for incident in group.incidents:
        lines.append((incident.began, f"== {describe(incident)}; alert due {clock(due(truth, incident))}"))
        if incident.mended:
            lines.append((incident.mended, "== mended"))
    if promtool:
        own = f'consumergroup="{name}"'
        series = {key: values for key, values in days.series.items() if own in key or "consumergroup=" not in key}
        for episode in find_episodes(promtool, cluster, series, truth.length):
            lines += [(episode.first, f"!! {episode}"), (episode.last, f"!! {episode.alert} fires for the last time")]
    for time, text in sorted(lines, key=lambda line: line[0]):
        print(f"{clock(time):>9} {text}")
