// Shows the view that the address names, keeps it fresh, and follows links without a reload.

import { linkWith } from "./address.js";
import { askAll } from "./api.js";
import { followCursor } from "./cursor.js";
import { assess, showFreshness } from "./freshness.js";
import { holdingStill } from "./hold.js";
import { show } from "./patch.js";
import { goToFirstRow, goToTop, rememberPlace, returnTo } from "./place.js";
import { tabs, viewFor } from "./views.js";

const TYPING_PAUSE_MS = 150;
const main = document.querySelector("main");

let shown = null; // The address, its view and query, and the answers that are on the page.
let fetchedAt = 0;
let reachable = true;
let cursor = null;
let onArrival = null; // Moves the scroll and the focus, once the view of a new address is drawn.
let latestRefresh = 0;
let timer;

const here = () => location.search || "./";

function clusters() {
  return assess(shown?.answers.clusters.clusters ?? [], Math.max(0, Date.now() - fetchedAt) / 1000, reachable);
}

async function refresh() {
  clearTimeout(timer);
  latestRefresh += 1;
  const turn = latestRefresh;
  const address = here();
  const query = new URLSearchParams(location.search);
  const view = viewFor(query);
  const answers = await askAll({ clusters: "clusters", ...view.requests(query) });
  if (turn !== latestRefresh) return;

  reachable = answers !== null;
  const moved = reachable && address !== shown?.address;
  if (reachable) {
    shown = { address, view, query, answers };
    fetchedAt = Date.now();
  }
  const seconds = Math.min(5, ...clusters().map(({ last_poll }) => last_poll?.interval_seconds ?? 1));
  timer = setTimeout(() => document.hidden || refresh(), Math.max(1, seconds) * 1000);
  showFreshness(clusters(), reachable);
  if (moved || (reachable && onArrival)) arrive();
  else redraw();
}

function draw(hold) {
  show(main, shown.view.render({ ...shown, clusters: clusters(), cursor }), hold);
  // Typing changes the address at once, so this never undoes it.
  const query = new URLSearchParams(location.search);
  for (const field of main.querySelectorAll("input")) {
    const value = query.get(field.name) ?? "";
    if (field.value !== value) field.value = value;
  }
}

function redraw() {
  if (shown) holdingStill(draw);
}

function arrive() {
  const { view, query, answers } = shown;
  document.title = `${view.title(answers)} · lagwatch`;
  document.getElementById("json").href = `api/v1/${view.requests(query).main}`;
  show(document.getElementById("tabs"), tabs(view, query));
  draw();
  onArrival?.();
  onArrival = null;
}

function leave() {
  if (shown && !onArrival) rememberPlace(shown.address, shown.view.isList);
}

function navigate(then) {
  onArrival = then;
  refresh();
}

function returnHere() {
  navigate(() => returnTo(here()));
}

function arrivalOf(link) {
  if ("return" in link.dataset) return () => returnTo(here());
  if (link.dataset.reveal) return () => goToFirstRow(link.dataset.reveal);
  // A link that sorts or filters leaves the reader where they are.
  return link.matches("th a, .chip, .cluster") ? null : goToTop;
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("main a, #tabs a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  link.focus({ preventScroll: true });
  leave();
  history.pushState(null, "", link.href);
  navigate(arrivalOf(link));
});

document.addEventListener("input", ({ target }) => {
  // The empty search stays in the address, so that its field stays on the page.
  history.replaceState(null, "", linkWith({ [target.name]: target.value, [target.dataset.resets]: null, until: null }));
  clearTimeout(timer);
  latestRefresh += 1;
  timer = setTimeout(refresh, TYPING_PAUSE_MS);
});

document.addEventListener("keydown", (event) => {
  const search = main.querySelector("input[name=search]");
  if (event.key !== "/" || !search || event.target.matches("input")) return;
  event.preventDefault();
  search.focus();
});

followCursor(
  () => shown.answers.main.history.time,
  (time) => {
    cursor = time;
    // Later, since a chart can lose the focus in the middle of a drawing.
    queueMicrotask(redraw);
  },
);

document.addEventListener("visibilitychange", () => document.hidden || refresh());
addEventListener("pagehide", leave);
addEventListener("popstate", () => {
  leave();
  returnHere();
});
setInterval(() => showFreshness(clusters(), reachable), 1000);

const [{ type }] = performance.getEntriesByType("navigation");
if (type === "navigate") refresh();
else returnHere();
