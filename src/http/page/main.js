// Picks the view that the address names, and keeps it fresh.

import { nearest, timeUnder } from "./chart.js";
import { h, show } from "./dom.js";
import { visible } from "./format.js";
import { showFreshness } from "./freshness.js";
import * as group from "./group.js";
import * as overview from "./overview.js";
import { linkWith, notice } from "./parts.js";

// Absolute, because fetch refuses a relative address on a page that was opened with a password in its own.
const API = new URL("api/v1/", location.origin + location.pathname);
const PATIENCE_MS = 10_000;

const state = { view: null, query: null, clusters: [], data: null, error: null, cursor: null };
let fetchedAt = 0;
let reachable = true;
let latestRefresh = 0;
let timer;

// Gives the API's answer or its error. Throws if something else answers, or nothing.
async function ask(path) {
  const response = await fetch(new URL(path, API), { signal: AbortSignal.timeout(PATIENCE_MS) });
  const body = await response.json();
  if (!response.ok && !body.error?.message) throw new Error(response.statusText);
  return body;
}

async function refresh() {
  clearTimeout(timer);
  const turn = ++latestRefresh;
  const query = new URLSearchParams(location.search);
  const view = query.has("group") || query.has("id") ? group : overview;
  const answers = await Promise.all([ask("clusters"), ask(view.request(query))]).catch(() => null);
  if (turn !== latestRefresh) return;

  reachable = answers !== null;
  const seconds = Math.min(
    5,
    ...(answers?.[0] ?? state).clusters.map(({ last_poll }) => last_poll?.interval_seconds ?? 1),
  );
  timer = setTimeout(() => document.hidden || refresh(), Math.max(1, seconds) * 1000);
  if (reachable) accept(view, query, answers);
  tick();
}

function accept(view, query, [{ clusters }, answer]) {
  const arrived = state.view !== null && state.view !== view;
  const { error } = answer;
  Object.assign(state, { view, query, clusters, error, data: error ? null : answer });
  fetchedAt = Date.now();
  document.title = `${view.title(state.data)} · lagwatch`;
  document.getElementById("json").href = `api/v1/${view.request(query)}`;
  draw();
  if (arrived) {
    scrollTo(0, 0);
    document.querySelector("h1")?.focus();
  }
}

function draw() {
  const problem = state.error && notice(h("span", { class: "reason" }, visible(state.error.message)));
  show(document.querySelector("main"), state.view.render({ ...state, problem }));
}

function tick() {
  showFreshness(state.clusters, Math.max(0, Date.now() - fetchedAt) / 1000, reachable);
}

function pointAt(time) {
  if (time === state.cursor || state.view !== group) return;
  state.cursor = time;
  draw();
}

document.addEventListener("click", (event) => {
  const link = event.target.closest("main a");
  if (!link || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  history.pushState(null, "", link.href);
  refresh();
});

document.addEventListener("input", ({ target }) => {
  history.replaceState(null, "", linkWith({ search: target.value || null, offset: null }));
  clearTimeout(timer);
  timer = setTimeout(refresh, 150);
});

document.addEventListener("keydown", (event) => {
  const search = document.getElementById("search");
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (event.key === "/" && search && event.target !== search) {
    event.preventDefault();
    search.focus();
  } else if (step && event.target.matches(".chart") && !event.altKey) {
    const times = state.data.history.time;
    pointAt(times[nearest(times, state.cursor ?? times.at(-1)) + step] ?? state.cursor);
  }
});

document.addEventListener("pointermove", (event) => pointAt(timeUnder(event)));
document.addEventListener("visibilitychange", () => document.hidden || refresh());
addEventListener("popstate", () => {
  const search = document.getElementById("search");
  if (search) search.value = new URLSearchParams(location.search).get("search") ?? "";
  refresh();
});
setInterval(tick, 1000);
refresh();
