// What both views are made of. All state is in the address, so any view can be passed on as a link.

import { h } from "./dom.js";
import { count, visible } from "./format.js";

export const PAGE_SIZE = 50;

// Worst first.
export const STATUSES = {
  data_loss: { label: "Data loss", tone: "bad" },
  missing: { label: "Missing", tone: "bad" },
  stopped: { label: "Stopped", tone: "bad" },
  stalled: { label: "Stalled", tone: "bad" },
  blocked: { label: "Blocked", tone: "bad" },
  rebalancing: { label: "Rebalancing", tone: "warn" },
  falling_behind: { label: "Falling behind", tone: "warn" },
  unknown: { label: "Unknown", tone: "quiet" },
  ok: { label: "OK", tone: "good" },
  inactive: { label: "Inactive", tone: "quiet" },
};

export function statusBadge(status) {
  return h("span", { class: `badge ${STATUSES[status].tone}` }, STATUSES[status].label);
}

// A stranger's text, kept from reordering what is around it.
export function name(text, longest = 200) {
  if (text === "") return h("i", { class: "muted" }, "(empty name)");
  return h("bdi", null, visible(text.length > longest ? `${text.slice(0, longest)}…` : text));
}

export function labels(group) {
  return Object.entries(group.labels).map(([key, value]) => h("span", { class: "tag" }, `${key}: ${value}`));
}

// The present address with `changes`; null removes a parameter.
export function linkWith(changes) {
  const query = new URLSearchParams(location.search);
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) query.delete(key);
    else query.set(key, value);
  }
  return query.size > 0 ? `?${query}` : "./";
}

export function groupLink(group) {
  // Servers and proxies refuse long addresses, and Kafka allows 32 KB in a name.
  const fits = encodeURIComponent(group.name).length <= 1000;
  const query = new URLSearchParams(fits ? { group: group.name } : { id: group.id });
  if (group.cluster !== "") query.set("cluster", group.cluster);
  return `?${query}`;
}

export function offsetIn(query) {
  return Math.max(0, Number.parseInt(query.get("offset"), 10) || 0);
}

export function pager(offset, total) {
  if (total <= PAGE_SIZE && offset === 0) return null;
  const step = (label, to, possible) =>
    possible
      ? h("a", { class: "button", href: linkWith({ offset: to || null }), "data-key": label }, label)
      : h("span", { class: "button muted" }, label);
  const range = offset < total ? `${count(offset + 1)}–${count(Math.min(offset + PAGE_SIZE, total))}` : "None";
  return h(
    "nav",
    { class: "pager", "aria-label": "Pages" },
    h("span", { class: "muted" }, `${range} of ${count(total)}`),
    step("Previous", Math.max(0, Math.min(offset, total) - PAGE_SIZE), offset > 0),
    step("Next", offset + PAGE_SIZE, offset + PAGE_SIZE < total),
  );
}

// A column has a `title`, a `cell` function of the row, and may have a `class` and a `heading`.
export function table(id, columns, rows) {
  const heading = (column) => column.heading ?? h("th", { class: column.class, scope: "col" }, column.title);
  const cell = (row) => (column) => h("td", { class: column.class, "data-title": column.title }, column.cell(row));
  return h(
    "table",
    { id },
    h("thead", null, h("tr", null, columns.map(heading))),
    h(
      "tbody",
      null,
      rows.map((row) => h("tr", null, columns.map(cell(row)))),
    ),
  );
}

export function notice(...text) {
  return h("p", { class: "notice" }, text);
}
