// Small parts that several views are made of.

import { choices, linkWith } from "./address.js";
import { h } from "./dom.js";
import { count } from "./format.js";
import { sentence, visible } from "./names.js";
import { lastList } from "./place.js";
import { CAUSES, STATUSES, wordsFor } from "./words.js";

export function badge({ label, tone }) {
  return h("span", { class: `badge ${tone}` }, label);
}

export function statusBadge(status) {
  return badge(wordsFor(STATUSES, status));
}

export function tag(text) {
  return h("span", { class: "tag" }, visible(text));
}

export function labels(group) {
  return Object.entries(group.labels).map(([key, value]) => tag(`${key}: ${value}`));
}

// One line on a group: its diagnosis if that names a cause, or else the reason for its status.
export function why({ status, reason, diagnosis }) {
  if (!diagnosis || diagnosis.cause === "undetermined")
    return reason && h("small", { class: "reason" }, sentence(reason));
  const cause = h("b", { class: `cause ${wordsFor(STATUSES, status).tone}` }, wordsFor(CAUSES, diagnosis.cause).label);
  return h("small", { class: "why" }, cause, ": ", sentence(diagnosis.text));
}

export function notice(...text) {
  return h("p", { class: "notice" }, text);
}

export function problem(error) {
  return notice(h("span", { class: "reason" }, sentence(error.message)));
}

export function section(label, number, tools, content) {
  const title = h("h2", null, label, number !== null && h("small", null, count(number)));
  return h("section", { class: "card", "data-key": label }, h("div", { class: "tools" }, title, tools), content);
}

// The card of a view that is one list.
export function listCard(title, tools, content) {
  const heading = h("h1", { tabindex: -1 }, title);
  return h("section", { class: "card", "data-key": title }, h("div", { class: "tools" }, heading, tools), content);
}

// Leads to the list that the reader came from, as they left it.
export function backLink(otherwise) {
  const href = lastList() ?? otherwise;
  const list = new URLSearchParams(href.replace("./", "")).get("view") ?? "groups";
  return h("a", { class: "back", href, "data-return": "" }, `← Back to ${visible(list)}`);
}

export function heading(title, badges, tags) {
  return h("header", { class: "heading" }, h("h1", { tabindex: -1 }, title), badges, h("div", { class: "tags" }, tags));
}

// Each of `all` is a term, its value and a note.
export function figures(all) {
  const figure = ([term, value, note]) =>
    h("div", { class: "card" }, h("dt", null, term), h("dd", null, value), h("dd", { class: "note" }, note));
  return h("dl", { class: "figures" }, all.map(figure));
}

export function callout(key, tone, title, ...content) {
  return h("section", { class: `callout ${tone}`, id: key, "data-key": key }, h("h2", null, title), content);
}

// Links that set `parameter` to a key of `words`. `all` is the first, which removes it.
export function chips({ query, parameter, words, counts, all }) {
  const chosen = choices(query, parameter);
  const chip = (value, { label, tone }, number, lit) =>
    h(
      "a",
      {
        class: `chip ${tone}`,
        href: linkWith({ [parameter]: value, offset: null, until: null }),
        "aria-current": lit && "true",
        "data-key": `${parameter} ${value ?? "all"}`,
      },
      label,
      h("b", null, count(number)),
    );
  const shown = Object.keys(words).filter((key) => counts[key] || chosen.includes(key));
  return h(
    "nav",
    { class: "chips", "aria-label": `Filter by ${parameter}` },
    chip(null, { label: all.label, tone: "plain" }, all.number, chosen.length === 0),
    shown.map((key) => chip(key, words[key], counts[key] ?? 0, chosen.includes(key))),
  );
}

export function sum(counts) {
  return Object.values(counts).reduce((total, number) => total + number, 0);
}
