"""The page in Chromium and Firefox, and the API behind it."""

import contextlib
import json
import re
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlencode

import pytest

from rig import Cluster, Lagwatch, eventually, wait_until
from rig.browser import CHROMEDRIVER, CHROMIUM, ENTER, ESCAPE, FIREFOX, GECKODRIVER, LEFT, TAB, Chromium, Firefox
from rig.link import Link
from rig.messages import Api

SCRIPT = "<script>window.ran = 1</script><img src=x onerror='window.ran = 1'>"
FAMILY = "\N{WOMAN}\N{ZERO WIDTH JOINER}\N{GIRL}"
ODD_NAMES = [SCRIPT, "", " ", ".", "..", "a/b?c=d&e#f", "a b", "a+b", "a%20b", '"注文"', "x" * 199 + FAMILY * 1000]
CROWD = [f"{'Crowd' if index % 2 else 'crowd'}-{index}" for index in range(60)]
WIDE = 120  # Partitions, which fill three pages.
FAR_HOST = "127.0.0.4"
NAMES = "#groups .name"
PARTITIONS = "#partitions td.lead"
LAG = ".figures > :nth-child(2) > dd:not(.note)"

# The least ratio of contrast between any text and the colours behind it.
CONTRAST = """const canvas = new OffscreenCanvas(1, 1).getContext("2d", {willReadFrequently: true});
const luminance = (colours) => {
  for (canvas.fillStyle of colours) canvas.fillRect(0, 0, 1, 1);
  const linear = (c) => (c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4);
  const [r, g, b] = [...canvas.getImageData(0, 0, 1, 1).data].map((c) => linear(c / 255));
  return 0.2126 * r + 0.7152 * g + 0.0722 * b + 0.05;
};
const styles = (e) => (e ? [...styles(e.parentElement), getComputedStyle(e)] : []);
const hasText = (e) => [...e.childNodes].some((node) => node.data?.trim());
return Math.min(...[...document.querySelectorAll("body *")].filter(hasText).map((e) => {
  const all = styles(e);
  if (all.some((style) => style.opacity < 1)) return 0;
  const behind = all.map((style) => style.backgroundColor);
  const ratio = luminance(behind) / luminance([...behind, all.at(-1).color]);
  return Math.max(ratio, 1 / ratio);
}));"""

# What scrolls sideways, numbers that take two lines, and names that are squeezed to a few letters a line.
MISFITS = """const all = (selector) => [...document.querySelectorAll(selector)];
const lines = (node) => {
  const range = new Range();
  range.selectNodeContents(node);
  return new Set([...range.getClientRects()].map((box) => box.top)).size;
};
return [
  ...all("html, section").filter((e) => e.scrollWidth > e.clientWidth),
  ...all("td.number, .figures dd:not(.note)").filter((e) => e.firstChild?.data && lines(e.firstChild) > 1),
  ...all("td bdi").filter((e) => lines(e) > 1 + e.textContent.length / 12),
].map((e) => e.outerHTML.slice(0, 200));"""


@pytest.fixture(scope="module")
def kafka():
    """A broker of its own, since the page shows every group. Clients of the listener FAR come from another host."""
    cluster = Cluster(listeners={"FAR": "PLAINTEXT"})
    with Link(cluster.broker(1), "FAR", source=FAR_HOST), cluster:
        cluster.produce(cluster.create_topic("orders", 2), 1200, partition=None)
        cluster.commit("dead", {("orders", 0): 8, ("orders", 1): 1160})
        cluster.commit_many({name: {("orders", 0): 1200, ("orders", 1): 1200} for name in CROWD})
        cluster.produce(cluster.create_topic("odd"), 100)
        cluster.commit_many({name: {("odd", 0): 90 - index} for index, name in enumerate(ODD_NAMES)})
        cluster.produce(cluster.create_topic("legacy"), timestamps=[int(time.time() - 6 * 86400) * 1000] * 100)
        cluster.commit("retired", {("legacy", 0): 1})
        yield cluster


@pytest.fixture(scope="module")
def lagwatch(kafka, tmp_path_factory):
    rules = tmp_path_factory.mktemp("page") / "rules.toml"
    rules.write_text('[[group]]\nmatch = "^dead$"\nlabels = { team = "money" }\n')
    options = ["--status.stall-after=1s", "--status.blocked-after=1s", f"--config={rules}"]
    with Lagwatch(kafka, *options) as lagwatch:

        def judged():
            found = lagwatch.api("groups")
            statuses = {"stopped": len(ODD_NAMES) + 1, "ok": len(CROWD), "inactive": 1}
            assert found["statuses"] == statuses, {group["name"][:20]: group["reason"] for group in found["groups"]}

        wait_until(lambda: lagwatch.get("/-/ready").status == 200, "the first poll")
        eventually(judged)
        yield lagwatch


@pytest.fixture(scope="module")
def started_chromium(require):
    require(CHROMIUM and CHROMEDRIVER, "chromium and chromedriver")
    with Chromium() as browser:
        yield browser


@pytest.fixture(scope="module")
def started_firefox(require):
    require(FIREFOX and GECKODRIVER, "firefox-esr and geckodriver")
    with Firefox() as browser:
        yield browser


@contextlib.contextmanager
def tidied(browser):
    """In Chromium, a script's error or a breach of the content security policy fails the test."""
    browser.emulate()
    browser.point_away()
    yield browser
    browser.open("about:blank")
    assert [line for line in browser.complaints() if "/api/v1/" not in line] == []


@pytest.fixture
def browser(started_chromium):
    with tidied(started_chromium):
        yield started_chromium


@pytest.fixture(params=["chromium", "firefox"])
def any_browser(request):
    """For what depends on the engine: layout, selection, focus, history and touch."""
    with tidied(request.getfixturevalue(f"started_{request.param}")) as browser:
        yield browser


@pytest.fixture
def scoped(kafka, lagwatch):
    """Removes the test's clients and topics. Its groups may stay listed, so such tests come last."""
    with kafka.scope():
        yield


def test_api_gives_the_same_numbers_as_the_metrics(lagwatch):
    group, page = lagwatch.api("group?name=dead"), lagwatch.get("/metrics").body.decode()
    assert re.search(r'kafka_consumergroup_lag_sum{consumergroup="dead",[^}]*} 1232', page)
    assert (group["lag"], group["lag_max"], group["status"], group["members"]) == (1232, 1192, "stopped", [])
    rows = {row["partition"]: (row["committed"], row["end"], row["lag"], row["flags"]) for row in group["partitions"]}
    assert rows == {0: (8, 1200, 1192, ["stalled"]), 1: (1160, 1200, 40, ["stalled"])}
    assert group["history"]["lag"][-1] == 1232
    assert len(lagwatch.api("group?name=dead&limit=1")["partitions"]) == 1


def test_any_group_id_works_in_a_url(lagwatch):
    ids = {group["name"]: group["id"] for group in lagwatch.api("groups?search=odd")["groups"]}
    for index, name in enumerate(ODD_NAMES):
        for query in [{"id": ids[name]}] + [{"name": name}] * (len(name) < 1000):
            group = lagwatch.api(f"group?{urlencode(query)}")
            assert (group["name"], group["lag"]) == (name, 10 + index)


def test_a_hundred_clients_at_once_are_all_served(lagwatch):
    with ThreadPoolExecutor(100) as clients:
        answers = clients.map(lagwatch.api, ["groups?history=true"] * 300)
        assert {len(answer["groups"]) for answer in answers} == {len(ODD_NAMES) + len(CROWD) + 2}


def test_errors_are_json(lagwatch):
    for path, status, code in [("group?name=%FF", 404, "unknown_group"), ("groups?limit=x", 400, "bad_parameter")]:
        answer = lagwatch.get(f"/api/v1/{path}")
        assert (answer.status, answer.headers["Content-Type"]) == (status, "application/json")
        assert json.loads(answer.body)["error"]["code"] == code


def test_groups_come_worst_first_and_inactive_ones_are_folded_away(lagwatch, browser):
    browser.open(lagwatch.url)
    browser.wait_for(".range", ["1\N{EN DASH}50 of 72"])
    assert browser.texts("#groups .status .badge") == ["Stopped"] * 12 + ["OK"] * 38
    assert "dead" in browser.texts(NAMES)[:12]
    assert browser.texts(".cluster .badge") == ["Connected"]
    assert browser.texts(".fold") == ["Show 1 inactive group"]
    browser.click(".fold")
    browser.wait_for(NAMES, ["retired"])
    browser.open(f"{lagwatch.url}/?search=retire")
    browser.wait_for(NAMES, ["retired"])
    assert browser.each("input", "e.value") == ["retire"]


def test_search_order_and_filters_are_as_a_person_means_them(lagwatch, browser):
    browser.open(f"{lagwatch.url}/?status=stopped,inactive")
    browser.wait_for(".chip[aria-current]", ["Stopped12", "Inactive1"])
    for words, found in [(" dead ", ["dead"]), ("LEGACY", ["retired"]), ("team: money", ["dead"])]:
        browser.type("input", words)
        browser.wait_for(NAMES, found)
    browser.open(f"{lagwatch.url}/?status=ok&sort=name")
    browser.wait_for(NAMES, CROWD[:50])
    browser.click("[data-key='groups sort name']")
    browser.wait_for(NAMES, CROWD[:9:-1])


def test_names_stay_text_and_legible_and_each_link_leads_to_its_group(lagwatch, browser):
    policy = lagwatch.get("/").headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    browser.open(f"{lagwatch.url}/?search=odd&sort=lag&reverse=true")
    shown = [{"": "(empty name)", " ": "␣"}.get(name, name) for name in ODD_NAMES]
    browser.wait_for(NAMES, [*shown[:-1], "x" * 199 + FAMILY + "…"])
    unharmed = "return window.ran === undefined && !document.querySelector('main script, main img')"
    for index, name in enumerate(shown):
        wait_until(
            lambda index=index: browser.each(f"#groups tr:nth-child({index + 1}) .name", "e.click()"), "the list"
        )
        browser.wait_for(LAG, [str(10 + index)])
        assert name.startswith(browser.texts("h1")[0].removesuffix("…"))
        assert browser.run(unharmed)
        browser.back()
    browser.open(f"{lagwatch.url}/?view=events&search=script")
    browser.wait_for_words("#events", SCRIPT)
    assert browser.run(unharmed)


def test_views_keep_their_place(lagwatch, any_browser):
    browser, row = any_browser, "#groups tbody tr:nth-child(9)"
    browser.emulate(1280, 500)
    browser.open(f"{lagwatch.url}/?status=ok&sort=name")
    browser.wait_for(NAMES, CROWD[:50])
    browser.type("input", "rowd")
    wait_until(lambda: browser.run("return document.getElementById('json').href.includes('rowd')"), "the search")
    browser.click("[data-key='groups Next']")
    browser.wait_for("tr:focus .name", [CROWD[50]])
    assert browser.each("tr:focus", "e.getBoundingClientRect().top > 0") == [True]

    browser.each(row, "e.scrollIntoView({block: 'center'})")
    place = "return [scrollY, location.search, document.querySelector('input').value]"
    left = browser.run(place)
    assert left[0] > 0
    for go_back in (browser.back, lambda: browser.click(".back")):
        browser.click(f"{row} .name")
        browser.wait_for("h1:focus", [CROWD[58]])
        assert browser.run("return scrollY") == 0
        go_back()
        browser.wait_for(".name:focus", [CROWD[58]])
        assert browser.run(place) == left
    browser.reload()
    browser.wait_for(".name:focus", [CROWD[58]])
    assert browser.run(place) == left


def test_it_works_by_keyboard_and_a_refresh_keeps_the_focus(lagwatch, browser):
    browser.open(lagwatch.url)
    browser.wait_for_words(NAMES, "dead")
    browser.press("/DEA")
    browser.wait_for(NAMES, ["dead"])
    for _ in range(12):
        browser.press(TAB)
        if browser.texts(":focus") == ["dead"]:
            break
    age = browser.texts("#groups td.strong")
    wait_until(lambda: browser.texts("#groups td.strong") != age, "the page to refresh itself")
    browser.press(ENTER)
    browser.wait_for("h1:focus", ["dead"])


def test_charts_give_exact_values_by_mouse_touch_and_keyboard(lagwatch, any_browser):
    browser, chart = any_browser, "[data-key='chart Lag']"
    browser.open(f"{lagwatch.url}/?group=dead")
    browser.wait_for(f"{chart} figcaption b", ["1,232"])

    def focus_and_step():
        browser.each(chart, "e.focus()")
        browser.press(LEFT)

    for point, put_away in [
        (lambda: browser.point_at(f"{chart} svg"), browser.point_away),
        (lambda: browser.tap(f"{chart} svg"), lambda: browser.tap("h1")),
        (focus_and_step, lambda: browser.press(ESCAPE)),
        (focus_and_step, lambda: browser.each("h1", "e.focus()")),
    ]:
        point()
        browser.wait_for_words(f"{chart} .x b", "at ")
        assert browser.texts(f"{chart} figcaption b") == ["1,232"]
        put_away()
        browser.wait_for(".x b, .cursor", [])


def test_flags_are_explained_in_place_and_durations_have_one_spelling(lagwatch, browser):
    browser.open(f"{lagwatch.url}/?group=dead")
    browser.wait_for(".legend dd", ["Backlog has waited past the grace period."])
    assert browser.texts("[title]") == []
    spelt = "import('./page/format.js').then(({duration}) => [77, 3600, 93784].map((s) => duration(s)))"
    assert browser.run(f"return {spelt}") == ["1m17s", "1h", "26h3m"]


def test_it_fits_narrow_windows_in_any_font(lagwatch, any_browser):
    browser = any_browser
    views = {"search=odd": SCRIPT, "group=dead": "orders/1", "view=topics": "legacy", "topic=odd": SCRIPT}
    for query, words in (views | {"view=events&search=script": SCRIPT}).items():
        browser.open(f"{lagwatch.url}/?{query}")
        browser.wait_for_words("table", words)
        # Selected text is held still, so these long offsets stay.
        browser.select("body")
        browser.each("td.number:not(:has(*))", "e.textContent = '123,456,789,012'")
        for width in [320, 761, 850] if isinstance(browser, Chromium) else [800]:
            browser.emulate(width, 740)
            # Spacing the letters makes whichever fonts are installed wider than any usual one.
            for family, spacing in [("DejaVu Sans", "0"), ("serif", "0"), ("monospace", "0.15em")]:
                style = {"fontFamily": family, "letterSpacing": spacing}
                browser.run("Object.assign(document.body.style, arguments[0])", style)
                assert browser.run(MISFITS) == [], (query, width, style)


def test_it_follows_the_colour_scheme_at_a_readable_contrast(lagwatch, browser):
    backgrounds = set()
    for query in ("", "group=dead"):
        browser.open(f"{lagwatch.url}/?{query}")
        browser.wait_for_words("main", "Stopped")
        for scheme in ("light", "dark"):
            browser.emulate(scheme=scheme)
            assert browser.run(CONTRAST) >= 4.5, (query, scheme)
            backgrounds.add(browser.run("return getComputedStyle(document.body).backgroundColor"))
    assert len(backgrounds) == 2


def test_what_is_selected_or_pointed_at_holds_still(kafka, lagwatch, any_browser, unique, scoped):
    browser, group, topic = any_browser, unique("racing"), kafka.create_topic(unique("race"), 2)
    kafka.produce(topic, 100, partition=None)
    kafka.commit(group, {(topic, 0): 10, (topic, 1): 20})
    first, second = f"{topic}/0", f"{topic}/1"
    browser.open(f"{lagwatch.url}/?group={group}&sort=lag")
    browser.wait_for(PARTITIONS, [first, second])

    point = browser.point_at("#partitions tbody tr")
    browser.each("#partitions tbody tr", "(e.mark = e.dataset.key) && null")
    kafka.commit(group, {(topic, 0): 30})
    browser.wait_for("#partitions td:nth-child(4)", ["30", "20"])
    under = "return document.elementFromPoint(arguments[0].x, arguments[0].y).closest('tr').cells[0].innerText"
    assert browser.run(under, point) == first
    browser.point_away()
    browser.wait_for(PARTITIONS, [second, first])
    assert browser.each("#partitions tbody tr", "e.mark === e.dataset.key") == [True, True]

    # Each commit changes what is selected. The second also changes the order of the rows.
    for selector, commit in [
        (LAG, {0: 40}),
        ("#partitions tbody tr:first-child", {1: 50}),
        ("#verdict .reason", {1: 60}),
    ]:
        selected = browser.select(selector)
        kafka.commit(group, {(topic, index): offset for index, offset in commit.items()})
        lag = str(200 - sum(kafka.committed(group).values()))
        browser.wait_for("[data-key='chart Lag'] figcaption b", [lag])
        assert browser.run("return String(getSelection())") == selected
        browser.run("getSelection().removeAllRanges()")
    browser.wait_for(PARTITIONS, [first, second])


def test_each_of_a_wide_groups_partitions_and_topics_can_be_reached(kafka, lagwatch, browser, scoped):
    names = [f"part-{index}" for index in range(101)]
    kafka.create_topics(names)
    kafka.produce(kafka.create_topic("busy", WIDE - len(names)), 10, partition=None)
    partitions = kafka.partitions("busy") + [(name, 0) for name in names]
    kafka.commit("wide", dict.fromkeys(partitions, 0) | dict.fromkeys(kafka.partitions("busy"), 10))
    browser.open(f"{lagwatch.url}/?group=wide")
    seen = []
    for page in range(3):
        browser.wait_for_words("[aria-label='Pages of partitions'] .range", f"{50 * page + 1}\N{EN DASH}")
        seen += browser.texts(PARTITIONS)
        if page < 2:
            browser.click("[data-key='partitions Next']")
    assert seen == [f"{topic}/{index}" for topic, index in partitions]

    browser.type("[name=search]", "busy/17")
    browser.wait_for(PARTITIONS, ["busy/17"])
    browser.type("[name=topic_search]", "-100")
    browser.wait_for("#topics .name", ["part-100"])
    browser.open(f"{lagwatch.url}/?group=wide&topic_offset=80")
    browser.wait_for_words("#topics", "part-98")
    browser.click("[data-key='topics Next']")
    browser.wait_for("#topics .name", ["part-99", "part-100"])


def test_members_are_told_apart_and_the_stuck_one_is_blamed(kafka, lagwatch, browser, scoped):
    kafka.traffic(kafka.create_topic("pods", 4), 20)
    far = {"bootstrap.servers": kafka.broker(1).advertised["FAR"]}
    kafka.consumer("static", "pods", client_id="a<b>", instance_id="pod-0", commit_every=0.1)
    stuck = kafka.consumer("static", "pods", client_id="a<b>", instance_id="pod-1", commit_every=0.1, properties=far)
    stuck.wait_assigned(2)
    wait_until(lambda: len(kafka.committed("static")) == 4, "commits on every partition")
    stuck.pause()

    browser.open(f"{lagwatch.url}/?group=static")
    browser.wait_for("#verdict h2", ["Stuck member"])
    browser.wait_for("#verdict :is([data-key=Client], [data-key=Host]) dd", ["a<b>", FAR_HOST])
    browser.wait_for("#members td:is(.lead, .wide)", ["a<b>culprit\npod-1", FAR_HOST, "a<b>\npod-0", "127.0.0.1"])
    owners = [f"a<b> (pod-1) {FAR_HOST}"] * 2 + ["a<b> (pod-0) 127.0.0.1"] * 2
    browser.wait_for("#partitions td.wide", owners)

    def lags_add_up():
        member, *rows = browser.texts("#members tr:first-child td:nth-child(4), #partitions td:nth-child(3)")
        assert int(member) == int(rows[0]) + int(rows[1]) > 0

    eventually(lags_add_up)
    browser.click("#members td:last-child a")
    browser.wait_for("#partitions td.wide", owners[:2])
    browser.open(f"{lagwatch.url}/?search=static")
    browser.wait_for("#groups .cause", ["Stuck member"])


def test_a_flapping_member_is_named_and_its_rate_is_at_the_top(kafka, lagwatch, browser, scoped):
    kafka.produce(kafka.create_topic("single"), 30)
    kafka.consumer("flap", "single", protocol="consumer", client_id="steady").wait_assigned()
    browser.open(f"{lagwatch.url}/?group=flap")
    browser.wait_for("#members td.lead > bdi", ["steady"])
    far = {"bootstrap.servers": kafka.broker(1).advertised["FAR"]}

    for _ in range(3):
        with kafka.consumer("flap", "single", protocol="consumer", client_id="spare", properties=far):
            browser.wait_for("#members td.lead > bdi", ["spare", "steady"])
            browser.wait_for("#members .badge", ["idle"])
        browser.wait_for_words("#rebalances li:first-child", f"left spare {FAR_HOST}")
    browser.wait_for_words("#rebalances", f"joined spare {FAR_HOST}")
    browser.wait_for_words("#churn", "Rebalancing often")
    assert re.search(r"\d+/(min|h)\n+\d+ rebalances in the last \d", browser.texts("#churn")[0])
    assert browser.each("#churn", "e.getBoundingClientRect().bottom < innerHeight") == [True]
    wait_until(lambda: browser.each(".chart .line", "e.getBBox().width > 0") == [True] * 4, "the charts' lines")
    browser.open(f"{lagwatch.url}/?status=ok")
    browser.wait_for_words("#groups tr:first-child .lead .badge", "Rebalances ")


def test_rebalances_beyond_the_list_are_counted(kafka, lagwatch, browser, scoped):
    consumer = kafka.consumer("restless", "odd").wait_assigned()
    browser.open(f"{lagwatch.url}/?group=restless")
    browser.wait_for("h1", ["restless"])
    while not browser.texts(".more"):
        handed = consumer.status()["assignments"]
        assert handed < 500
        consumer.rebalance()
        wait_until(lambda handed=handed: consumer.status()["assignments"] > handed, "the rebalance")
    assert re.fullmatch(r"And \d+ earlier, not listed here.", browser.texts(".more")[0])
    assert len(browser.texts("#rebalances li")) == 16


def test_a_loss_shows_how_many_where_and_when_also_once_it_is_over(kafka, lagwatch, browser, scoped):
    kafka.produce(kafka.create_topic("short", 2), 100, partition=None)
    kafka.commit("lossy", {("short", 0): 100, ("short", 1): 10})
    browser.open(f"{lagwatch.url}/?group=lossy")
    browser.wait_for(".heading .badge", ["Stopped"])
    before = lagwatch.api("events?limit=1")["events"][0]["time"]
    kafka.delete_records({("short", 1): 40})
    browser.wait_for("#partitions tr:has(small) :is(.lead, small)", ["short/1", "30 lost"])

    kafka.commit("lossy", {("short", 1): 100})
    browser.wait_for(".heading .badge", ["OK"])
    assert browser.texts("#losses h2") == ["30 offsets deleted unread"]
    assert re.fullmatch(r".*\d\d:\d\d:\d\d \(.*\): .*30.*short.*1.*", browser.texts("#losses li")[0])
    browser.wait_for_words("#events", "Loss")
    [loss] = lagwatch.api(f"events?group=lossy&kind=loss&since={before}")["events"]
    assert (loss["topic"], loss["partitions"], loss["count"]) == ("short", [1], 30)

    browser.click("[data-key='tab events']")
    browser.wait_for("h1", ["Events"])
    browser.click("[data-key='kind loss']")
    browser.wait_for("#events .name", ["lossy"])
    kafka.delete_groups("lossy")
    browser.click("#events .name")
    browser.wait_for_words(".notice", 'watched group has the name "lossy"')
    browser.wait_for_words("#events", "Loss")


def test_a_topic_shows_its_readers_its_rate_what_nobody_reads_and_its_silence(kafka, lagwatch, browser, scoped):
    traffic = kafka.traffic(kafka.create_topic("clicks", 3), 30)
    kafka.consumer("partial", assign=[("clicks", 0)], commit_every=0.1)
    browser.open(f"{lagwatch.url}/?view=topics&search=click")
    browser.wait_for("#topics .lead .badge", ["2 partitions unread"])
    browser.tap("#topics .name")
    browser.wait_for("#readers .name", ["partial"])
    browser.wait_for("#unread p", ["No group is at work on 1, 2."])
    wait_until(lambda: re.fullmatch(r"[1-9][\d.]*/s", browser.texts(".figures dd")[0]), "the write rate")
    assert [group["name"] for group in lagwatch.api("topic?name=clicks")["groups"]] == ["partial"]

    def falls_silent():
        # At this stall-after a topic is busy after 5 s and silent after 2 s more. A hiccup means another try.
        for rate, polls in [(30, 15), (0, 8)]:
            traffic.set_rate(rate)
            lagwatch.wait_polls(polls)
        assert lagwatch.api("topic?name=clicks")["silent"]

    eventually(falls_silent, timeout=180)
    browser.wait_for("#silence h2", ["The topic has fallen silent"])
    browser.tap("#readers .name")
    browser.wait_for("h1", ["partial"])


def test_a_blocked_group_names_the_transaction(kafka, lagwatch, browser, scoped):
    kafka.produce(kafka.create_topic("ledger"), 5)
    kafka.consumer("books", "ledger", read_committed=True).wait_assigned()
    kafka.transactions({"transactional.id": "<b>poster"}).produce("ledger", 3)
    browser.open(f"{lagwatch.url}/?group=books")
    facts = "#verdict :is([data-key='Transaction at'], [data-key='Transactional id']) dd"
    browser.wait_for(facts, ["ledger/0 offset 5", "<b>poster"])


def test_old_numbers_are_plainly_old_for_each_of_two_clusters(kafka, tapped, start_lagwatch, browser, tmp_path):
    tapped.commit("dead", {(tapped.create_topic("elsewhere"), 0): 0})
    servers = {"eu": kafka.bootstrap, "us": tapped.bootstrap}
    tables = (f'[[cluster]]\nname = "{name}"\nkafka.server = "{server}"\n' for name, server in servers.items())
    (tmp_path / "clusters.toml").write_text("".join(tables))
    options = ["--group.filter=^dead$", "--poll.stale-after=10m", "--poll.timeout=2s", "--web.telemetry-path=/m"]
    lagwatch = start_lagwatch(None, f"--config={tmp_path}/clusters.toml", *options)
    browser.open(f"{lagwatch.url}/?sort=lag")
    browser.wait_for("#groups td:nth-child(4)", ["1,232", "0"])
    browser.wait_for(".cluster .badge", ["Connected", "Connected"])
    assert browser.each(".formats a", "e.href")[0] == f"{lagwatch.url}/m"
    assert browser.texts(".cluster .action") == ["Show only this cluster"] * 2
    browser.tap("[data-key='cluster us']")
    browser.wait_for("#groups .tag", ["us"])
    browser.tap(NAMES)
    browser.wait_for("#topics .name", ["elsewhere"])
    browser.open(f"{lagwatch.url}/?sort=lag")

    with tapped.taps[1].holding(Api.METADATA):
        browser.wait_for(".cluster .badge", ["Connected", "Unreachable"])
        browser.wait_for_words("#alerts", "us: Kafka has not answered since")
        browser.wait_for("#groups tr.old .tag", ["us", "old"])
        with kafka.broker(1).process.paused():
            browser.wait_for("#groups tr.old .tag", ["eu", "old", "us", "old"])
            browser.type("input", "nothing")
            browser.wait_for(".notice", ["Nothing can be shown while there is no news from eu, us."])
    browser.type("input", "dead")
    browser.wait_for("#groups .tag", ["eu", "us"])
    browser.wait_for("#alerts p, .old", [])

    lagwatch.kill()
    browser.wait_for_words("#alerts", "lagwatch cannot be reached")
    browser.wait_for(".cluster .badge", ["No contact"] * 2)
    assert browser.texts("#groups tr.old .name") == ["dead"] * 2
    for scheme in ("light", "dark"):
        browser.emulate(scheme=scheme)
        assert browser.run(CONTRAST) >= 4.5
