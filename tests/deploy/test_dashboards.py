"""The dashboards' JSON, and their queries against a Prometheus that scrapes the demo."""

import contextlib
import copy
import json
import re
import time

import pytest
import yaml

from rig import Cluster, Lagwatch, eventually, schemas
from rig.demo import open_shop
from rig.processes import ROOT, free_port
from rig.prometheus import Prometheus

DASHBOARDS = {path.stem: json.loads(path.read_text()) for path in sorted((ROOT / "dashboards").glob("*.json"))}
GROUPS = ["checkout", "fraud-check", "email-sender", "invoice-export", "recommendations", "thumbnails", "backfill"]
GROUPS += ["search-indexer", "notifier"]
FORGOTTEN = [f"forgotten-{number}" for number in range(12)]
VARIABLES = {
    "job": "lagwatch",
    "cluster": "",
    "instance": ".*",
    "__range": "10m",
    "__rate_interval": "6s",
    "__interval": "1s",
}


def panel(dashboard, title, kind=None):
    return next(p for p in DASHBOARDS[dashboard]["panels"] if p["title"] == title and kind in (None, p["type"]))


def test_dashboards_follow_grafanas_schema():
    assert list(DASHBOARDS) == ["group", "health", "overview"]
    assert schemas.dashboard_faults(DASHBOARDS.values()) == ""


def test_the_schema_check_sees_a_wrong_panel_option():
    dashboard = copy.deepcopy(DASHBOARDS["overview"])
    dashboard["panels"][0]["options"]["colorMode"] = "loud"

    assert "loud" in schemas.dashboard_faults([dashboard])


@pytest.mark.parametrize("name", DASHBOARDS)
def test_panels_are_described_and_links_lead_somewhere(name):
    dashboard = DASHBOARDS[name]
    variables = {variable["name"] for variable in dashboard["templating"]["list"]}

    assert all(p["description"] and p["fieldConfig"]["defaults"]["unit"] for p in dashboard["panels"])
    assert set(re.findall(r"\$\{?([a-z]\w*)", json.dumps(dashboard))) == variables
    assert set(re.findall(r"/d/([\w-]+)", json.dumps(dashboard))) <= {d["uid"] for d in DASHBOARDS.values()}
    [menu] = dashboard["links"]
    assert all(set(menu["tags"]) <= set(other["tags"]) for other in DASHBOARDS.values())


class Demo:
    """Asks Prometheus what Grafana would."""

    def __init__(self, prometheus, instances):
        self.prometheus, self.instances = prometheus, instances

    def series(self, target, **variables):
        """The labels and last value of each series that a query gives."""
        query = self.expand(target["expr"], **variables)
        if target.get("instant"):
            found = [(sample.labels, sample.value) for sample in self.prometheus.query(query)]
        else:
            now = time.time()
            rows = self.prometheus.api("query_range", query=query, start=now - 600, end=now, step=1)["result"]
            found = [(row["metric"], float(row["values"][-1][1])) for row in rows]
        return found

    def choices(self, variable, **variables):
        selector, label = re.fullmatch(r"label_values\((.+), (\w+)\)", variable["query"]).groups()
        return self.prometheus.api(f"label/{label}/values", **{"match[]": self.expand(selector, **variables)})

    @staticmethod
    def expand(query, **variables):
        return re.sub(r"\$(\w+)", lambda match: (VARIABLES | variables)[match[1]], query)


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """The demo's shop, with the few things added that it lacks, under replicas of several kinds."""
    with contextlib.ExitStack() as stack:
        kafka = stack.enter_context(Cluster())
        kinds = {
            "full": (kafka, "--metrics.detail=full"),
            "topic": (kafka, "--metrics.detail=topic"),
            "troubled": (kafka, "--metrics.detail=troubled"),
            "named": (kafka, "--cluster.name=eu", "--group=checkout"),
            "cut off": (f"127.0.0.1:{free_port()}", "--poll.timeout=200ms"),
        }
        replicas = {k: stack.enter_context(Lagwatch(*args, "--status.stall-after=3s")) for k, args in kinds.items()}
        instances = {kind: f"127.0.0.1:{replica.port}" for kind, replica in replicas.items()}
        prometheus = stack.enter_context(Prometheus(tmp_path_factory.mktemp("prometheus"), instances.values()))

        open_shop(kafka)
        kafka.produce(kafka.create_topic("archive", config={"retention.ms": 7_200_000}), 20_000)
        kafka.commit_many({group: {("archive", 0): 19_000} for group in FORGOTTEN})
        kafka.consumer("backfill", "archive", rate=20)
        eventually(lambda: _scraped_twice(prometheus))
        kafka.consumer("recommendations", "clicks", commit_every=0.5)
        kafka.commit("invoice-export", {("payments", 0): 0})
        yield Demo(prometheus, instances)


def _scraped_twice(prometheus):
    assert len(prometheus.query('count_over_time(kafka_consumergroup_lag_sum{consumergroup="backfill"}[1m]) > 1')) == 3


@pytest.mark.parametrize("name", DASHBOARDS)
def test_every_query_gives_data(demo, name):
    dashboard = DASHBOARDS[name]
    targets = [(p["title"], target) for p in dashboard["panels"] for target in p["targets"]]
    targets += [(annotation["name"], annotation) for annotation in dashboard["annotations"]["list"]]

    for title, target in targets:
        groups = GROUPS if "$group" in target["expr"] else [""]

        def check(title=title, target=target, groups=groups):
            assert any(demo.series(target, group=group) for group in groups), f"{title}: {target['expr']}"

        eventually(check)


def test_variables_offer_what_there_is(demo):
    variables = {variable["name"]: variable for variable in DASHBOARDS["group"]["templating"]["list"]}
    unnamed = [address for kind, address in demo.instances.items() if kind != "named"]

    def check():
        assert demo.choices(variables["job"]) == ["lagwatch"]
        assert demo.choices(variables["cluster"]) == ["eu"]
        assert demo.choices(variables["instance"]) == sorted(unnamed)
        assert demo.choices(variables["group"]) == sorted(GROUPS + FORGOTTEN)
        assert demo.choices(variables["group"], cluster="eu") == ["checkout"]

    eventually(check)
    for dashboard in DASHBOARDS.values():
        assert all(variable == variables[variable["name"]] for variable in dashboard["templating"]["list"])


def test_only_partition_panels_need_more_than_topic_detail(demo):
    def check():
        empty = {
            p["title"]
            for name in ("overview", "group")
            for p in DASHBOARDS[name]["panels"]
            for target in p["targets"]
            if not any(demo.series(target, instance=demo.instances["topic"], group=group) for group in GROUPS)
        }
        assert empty == {"Partitions", "Worst partitions"}

    eventually(check)


def test_troubled_detail_shows_the_partition_at_fault_and_whole_rates(demo):
    troubled = {"instance": demo.instances["troubled"]}
    [worst] = panel("group", "Worst partitions")["targets"]
    _, read = panel("group", "Written and read")["targets"]

    def check():
        assert demo.series(worst, group="checkout", **troubled) == []
        assert "0" in [labels["partition"] for labels, _ in demo.series(worst, group="notifier", **troubled)]
        assert all(demo.series(t, group="email-sender", **troubled) for t in panel("group", "Partitions")["targets"])
        [(_, of_all)] = demo.series(read, group="search-indexer", instance=demo.instances["topic"])
        [(_, shown)] = demo.series(read, group="search-indexer", **troubled)
        assert shown == pytest.approx(of_all, rel=0.3)

    eventually(check)


def test_the_overview_counts_each_group_once_and_says_why(demo):
    table = panel("overview", "Consumer groups")
    headings = table["transformations"][-1]["options"]["renameByName"]
    columns = {headings.get(f"Value #{target['refId']}"): target for target in table["targets"]}
    [status_names] = [
        setting["value"][0]["options"]
        for override in table["fieldConfig"]["overrides"]
        for setting in override["properties"]
        if setting["id"] == "mappings"
    ]

    def column(heading):
        return {labels["consumergroup"]: value for labels, value in demo.series(columns[heading])}

    def check():
        assert demo.series(panel("overview", "Groups")["targets"][0]) == [({}, len(GROUPS + FORGOTTEN))]
        assert column("Lag")[FORGOTTEN[0]] == 1000
        assert column("Members")["checkout"] == 2
        assert column("Behind by")["email-sender"] > 3
        statuses = {group: status_names[f"{rank:g}"]["text"] for group, rank in column("Status").items()}
        assert [statuses[g] for g in ("checkout", "email-sender", "invoice-export")] == ["OK", "Stalled", "Stopped"]

    eventually(check)


def test_the_diagnosis_tables_have_one_row_for_each_group_in_trouble(demo):
    def causes(dashboard, **variables):
        rows = demo.series(panel(dashboard, "Diagnosis")["targets"][0], **variables)
        return [(labels["consumergroup"], labels["cause"], labels.get("client_id")) for labels, _ in rows]

    def check():
        stuck = ("email-sender", "stuck_member", "email-sender-1")
        assert causes("group", group="email-sender") == [stuck]
        assert causes("group", group="checkout") == []
        assert causes("overview").count(stuck) == 1

    eventually(check)


def test_the_overviews_graphs_draw_ten_groups_at_most(demo):
    graphs = [p for p in DASHBOARDS["overview"]["panels"] if p["type"] == "timeseries"]

    assert max(len(demo.series(target)) for graph in graphs for target in graph["targets"]) == 10


def test_kedas_query_gives_one_number(demo):
    [trigger] = yaml.safe_load((ROOT / "deploy/kubernetes/keda.yaml").read_text())["spec"]["triggers"]

    def check():
        [sample] = demo.prometheus.query(trigger["metadata"]["query"])
        assert sample.value in range(1, 13)

    eventually(check, tolerate=(AssertionError, ValueError))
