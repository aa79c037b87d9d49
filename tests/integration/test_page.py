"""The page in Chromium, and the API behind it."""

import json
from urllib.parse import urlencode

import pytest

from rig import Cluster, Lagwatch, eventually, free_port, wait_until
from rig.browser import CHROMEDRIVER, CHROMIUM, ENTER, LEFT, TAB, Browser

SCRIPT = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
ODD_NAMES = [SCRIPT, "", ".", "..", "a/b?c=d&e#f", "a b", "a+b", "a%20b", '"注文"', "long-" + "é" * 10_000]
CROWD = [f"crowd-{index:02}" for index in range(60)]
NAMES = "#groups .name"


@pytest.fixture(scope="module")
def kafka():
    """A broker of its own, since the page shows every group."""
    with Cluster() as cluster:
        cluster.produce(cluster.create_topic("orders", 2), 100, partition=None)
        cluster.commit("dead", {("orders", 0): 8, ("orders", 1): 60})
        cluster.commit_many({name: {("orders", 0): 100, ("orders", 1): 100} for name in CROWD})
        cluster.produce(cluster.create_topic("odd"), 100)
        cluster.commit_many({name: {("odd", 0): 90 - index} for index, name in enumerate(ODD_NAMES)})
        yield cluster


@pytest.fixture(scope="module")
def lagwatch(kafka):
    with Lagwatch(kafka, "--status.stall-after=1s", "--web.telemetry-path=/m") as lagwatch:
        stopped = len(ODD_NAMES) + 1
        wait_until(lambda: lagwatch.get("/-/ready").status == 200, "the first poll")
        wait_until(lambda: lagwatch.api("groups")["statuses"] == {"stopped": stopped, "ok": 60}, "the verdicts")
        yield lagwatch


@pytest.fixture(scope="module")
def chromium(require):
    require(CHROMIUM and CHROMEDRIVER, "chromium and chromedriver")
    with Browser() as browser:
        yield browser


@pytest.fixture
def browser(chromium):
    """A script's error or a breach of the content security policy fails the test."""
    chromium.emulate()
    yield chromium
    chromium.open("about:blank")
    assert [line for line in chromium.complaints() if "/api/v1/" not in line] == []


def test_api_gives_the_same_numbers_as_the_metrics(lagwatch):
    group, page = lagwatch.api("group?name=dead"), lagwatch.get("/m").body.decode()
    assert 'kafka_consumergroup_lag_sum{consumergroup="dead",topic="orders"} 132' in page
    assert (group["lag"], group["lag_max"], group["status"], group["members"]) == (132, 92, "stopped", [])
    rows = {row["partition"]: (row["committed"], row["end"], row["lag"], row["flags"]) for row in group["partitions"]}
    assert rows == {0: (8, 100, 92, ["stalled"]), 1: (60, 100, 40, ["stalled"])}
    assert group["history"]["lag"][-1] == 132
    assert len(lagwatch.api("group?name=dead&limit=1")["partitions"]) == 1


def test_any_group_id_works_in_a_url(lagwatch):
    ids = {group["name"]: group["id"] for group in lagwatch.api("groups?search=odd")["groups"]}
    for index, name in enumerate(ODD_NAMES):
        for query in [{"id": ids[name]}] + [{"name": name}] * (len(name) < 1000):
            group = lagwatch.api(f"group?{urlencode(query)}")
            assert (group["name"], group["lag"]) == (name, 10 + index)


def test_errors_are_json(lagwatch):
    for path, status, code in [("group?name=%FF", 404, "unknown_group"), ("groups?limit=x", 400, "bad_parameter")]:
        answer = lagwatch.get(f"/api/v1/{path}")
        assert (answer.status, answer.headers["Content-Type"]) == (status, "application/json")
        assert json.loads(answer.body)["error"]["code"] == code


def test_groups_come_worst_first_and_can_be_paged_sorted_and_filtered(lagwatch, browser):
    browser.open(lagwatch.url)
    browser.wait_for(".pager > :first-child", ["1\N{EN DASH}50 of 71"])
    assert browser.texts("#groups .badge") == ["Stopped"] * 11 + ["OK"] * 39
    assert browser.texts(NAMES)[0] == "dead"
    assert "no members" in browser.texts("#groups .reason")[0]
    assert browser.texts(".cluster .badge") == ["Connected"]
    assert browser.run("return document.querySelector('.top nav a').href") == f"{lagwatch.url}/m"

    browser.click("[data-key='Next']")
    browser.wait_for(NAMES, CROWD[39:])
    browser.click("[data-key='status ok']")
    browser.wait_for(NAMES, CROWD[:50])
    browser.click("[data-key='sort name']")
    browser.wait_for("[aria-sort=ascending]", ["Group"])
    browser.click("[data-key='sort name']")
    browser.wait_for(NAMES, CROWD[:9:-1])
    browser.back()
    browser.wait_for(NAMES, CROWD[:50])


def test_names_stay_text_and_each_link_leads_to_its_group(lagwatch, browser):
    policy = lagwatch.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    browser.open(f"{lagwatch.url}/?search=odd&sort=lag&reverse=true")
    shown = [name or "(empty name)" for name in ODD_NAMES]
    browser.wait_for(NAMES, [*shown[:-1], shown[-1][:200] + "…"])
    links = browser.run(f"return [...document.querySelectorAll('{NAMES}')].map((link) => link.href)")
    for index, link in enumerate(links):
        assert browser.run("return [window.ran, document.querySelectorAll('main script, main img').length]") == [
            None,
            0,
        ]
        browser.open(link)
        browser.wait_for(".figures > :nth-child(2) > dd:not(.note)", [str(10 + index)])
        assert browser.texts("h1")[0].removesuffix("…") == shown[index][:1000]


def test_it_works_by_keyboard_and_a_refresh_keeps_the_focus(lagwatch, browser):
    browser.open(lagwatch.url)
    browser.wait_for_words(NAMES, "dead")
    browser.press("/DEA")
    browser.wait_for(NAMES, ["dead"])
    for _ in range(12):
        browser.press(TAB)
        if browser.texts(":focus") == ["dead"]:
            break
    age = browser.texts("#groups .strong")
    wait_until(lambda: browser.texts("#groups .strong") != age, "the page to refresh itself")
    browser.press(ENTER)
    browser.wait_for("h1:focus", ["dead"])
    browser.press(TAB + TAB + LEFT)
    browser.wait_for_words(".chart:focus .x b", ":")
    assert browser.texts(".chart:focus figcaption b") == ["132"]


def test_group_page_shows_owners_idle_members_and_who_came_and_went(kafka, lagwatch, browser):
    with kafka.scope():
        kafka.produce(kafka.create_topic("single"), 30)
        kafka.commit("team", {("single", 0): 5})
        kafka.consumer("team", "single", client_id="a<b>", paused=True).wait_assigned()
        browser.open(f"{lagwatch.url}/?group=team")
        browser.wait_for("#partitions td:nth-child(n+3):nth-child(-n+6)", ["25", "5", "30", "a<b> 127.0.0.1"])
        spare = kafka.consumer("team", "single", client_id="spare", paused=True)
        browser.wait_for("#members .badge", ["idle"])
        assert browser.texts("#members bdi")[0] == "spare"
        browser.wait_for_words("#rebalances", "joined spare-")
        spare.close()
        browser.wait_for_words("#rebalances li:first-child", "left spare-")

        def charts_have_lines():
            lines = browser.run("return [...document.querySelectorAll('.chart .line')].map((p) => p.getBBox().width)")
            assert len(lines) == 4
            assert min(lines) > 0

        eventually(charts_have_lines)
    kafka.delete_groups("team")
    browser.wait_for_words(".notice", 'watched group has the name "team"')


@pytest.mark.parametrize("width", [320, 360])
def test_it_fits_a_phone_and_follows_the_colour_scheme(lagwatch, browser, width):
    backgrounds = set()
    for scheme, query in [("light", "search=odd"), ("dark", urlencode({"group": SCRIPT}))]:
        browser.emulate(width, 740, scheme=scheme)
        browser.open(f"{lagwatch.url}/?{query}")
        browser.wait_for_words("main", SCRIPT)
        parts = "[document.documentElement, ...document.querySelectorAll('section')]"
        too_wide = f"return {parts}.filter((part) => part.scrollWidth > part.clientWidth).map((part) => part.outerHTML)"
        # Spacing the letters makes whichever fonts are installed wider than any usual one.
        for family, spacing in [("sans-serif", "0"), ("serif", "0"), ("monospace", "0.15em")]:
            style = {"fontFamily": family, "letterSpacing": spacing}
            browser.run("Object.assign(document.body.style, arguments[0])", style)
            assert browser.run(too_wide) == [], style
        backgrounds.add(browser.run("return getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_it_says_when_its_numbers_are_old(kafka, start_lagwatch, browser):
    lagwatch = start_lagwatch(kafka, "--group=dead", "--poll.stale-after=10m")
    browser.open(lagwatch.url)
    browser.wait_for(NAMES, ["dead"])
    browser.wait_for("#alerts p, .old", [])

    kafka.broker(1).freeze()
    try:
        browser.wait_for_words(".old #alerts", "Kafka has not answered since")
    finally:
        kafka.broker(1).thaw()
    browser.wait_for("#alerts p, .old", [])

    lagwatch.kill()
    browser.wait_for_words(".old #alerts", "lagwatch cannot be reached")
    assert browser.texts(NAMES) == ["dead"]


def test_each_of_several_clusters_has_its_card_and_its_groups(kafka, start_lagwatch, browser, tmp_path):
    servers = {"eu": kafka.bootstrap, "us": kafka.bootstrap, "void": f"127.0.0.1:{free_port()}"}
    tables = (f'[[cluster]]\nname = "{name}"\nkafka.server = "{server}"\n' for name, server in servers.items())
    (tmp_path / "clusters.toml").write_text("".join(tables))
    lagwatch = start_lagwatch(None, f"--config={tmp_path}/clusters.toml", "--group.filter=^dead$")
    browser.open(lagwatch.url)
    browser.wait_for(".cluster .badge", ["Connected", "Connected", "Unreachable"])
    browser.wait_for_words("#alerts", "void: Kafka has not answered yet")
    assert sorted(browser.texts("#groups .tag")) == ["eu", "us"]
    browser.click("[data-key='cluster us']")
    browser.wait_for("#groups .tag", ["us"])
    browser.click(NAMES)
    browser.wait_for_words(".tags", "cluster: us")
