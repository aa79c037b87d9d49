// A table that can be searched, sorted and paged. Its parameters have the same names in the address
// as in the API.

import { linkWith } from "./address.js";
import { h } from "./dom.js";
import { count } from "./format.js";

// The order that is the same from poll to poll.
const STEADY = "trouble";
const SORTS_THAT_MOVE = new Set(["status", "worst", "lag_seconds", "lag", "write_rate"]);

export class List {
  // `prefix` is that of its parameters, where a view has several lists.
  constructor(id, { prefix = "", size = 50 } = {}) {
    this.id = id;
    this.prefix = prefix;
    this.size = size;
  }

  get(query, key) {
    return query.get(this.prefix + key);
  }

  // The same keys, as parameters.
  prefixed(values) {
    return Object.fromEntries(Object.entries(values).map(([key, value]) => [this.prefix + key, value]));
  }

  offset(query) {
    return Math.max(0, Number.parseInt(this.get(query, "offset"), 10) || 0);
  }

  isSearched(query) {
    return Boolean(this.get(query, "search")?.trim());
  }

  // What to ask of the API for a list that can only be paged.
  window(query) {
    return this.prefixed({ offset: this.offset(query), limit: this.size });
  }

  parameters(query) {
    const sort = this.get(query, "sort") ?? STEADY;
    const asked = { search: this.get(query, "search"), sort, reverse: this.get(query, "reverse") };
    return { ...this.prefixed(asked), ...this.window(query) };
  }

  searchField(label) {
    return h("input", {
      type: "search",
      name: `${this.prefix}search`,
      placeholder: `Search: ${label}`,
      "aria-label": `Search ${this.id}: ${label}`,
      "data-key": `${this.id} search`,
      "data-resets": `${this.prefix}offset`,
      maxlength: 500,
      autocomplete: "off",
      autocapitalize: "off",
      spellcheck: "false",
    });
  }

  // A link to the rows that match `search`.
  linkToRows(search, text) {
    return h("a", { href: linkWith(this.prefixed({ search, offset: null })), "data-reveal": this.id }, text);
  }

  // A column has a `title` and a `cell` function of the row, and may have a `class` and a `sort`.
  // `key` gives what a row is, wherever it stands. `pin` holds more parameters for the later pages.
  table(query, { columns, rows, total, key, isOld = () => false, pin = {} }) {
    const cell = (row, column) => h("td", { class: column.class, "data-title": column.title }, column.cell(row));
    const line = (row) =>
      h(
        "tr",
        { class: isOld(row) && "old", tabindex: -1, "data-key": `${this.id} ${key(row)}` },
        columns.map((column) => cell(row, column)),
      );
    const headings = columns.map((column) => this.#heading(query, column));
    return [
      h(
        "table",
        { id: this.id },
        h("thead", null, h("tr", null, headings)),
        h("tbody", { "data-rows": "" }, rows.map(line)),
      ),
      this.#pager(query, total, pin),
    ];
  }

  #heading(query, { title, sort, class: kind }) {
    if (!sort) return h("th", { class: kind, scope: "col" }, title);
    const active = (this.get(query, "sort") ?? STEADY) === sort;
    const reversed = active && this.get(query, "reverse") === "true";
    const direction = (sort === "name") === reversed ? "descending" : "ascending";
    const href = linkWith(this.prefixed({ sort, reverse: active && !reversed ? "true" : null, offset: null }));
    return h(
      "th",
      { class: kind, scope: "col", "aria-sort": active && direction },
      h("a", { href, "data-key": `${this.id} sort ${sort}` }, title),
    );
  }

  #pager(query, total, pin) {
    const offset = this.offset(query);
    if (total <= this.size && offset === 0) return null;
    const step = (label, to, possible) => {
      if (!possible) return h("span", { class: "button muted" }, label);
      const pinned = Object.entries(pin).map(([key, value]) => [key, to > 0 ? value : null]);
      const href = linkWith(this.prefixed({ offset: to || null, ...Object.fromEntries(pinned) }));
      return h("a", { class: "button", href, "data-key": `${this.id} ${label}`, "data-reveal": this.id }, label);
    };
    const range = offset < total ? `${count(offset + 1)}–${count(Math.min(offset + this.size, total))}` : "None";
    const moves = SORTS_THAT_MOVE.has(this.get(query, "sort"));
    return h(
      "nav",
      { class: "pager", "aria-label": `Pages of ${this.id}` },
      h("span", { class: "range muted" }, `${range} of ${count(total)}`),
      moves && h("small", null, "In this order rows move between pages."),
      step("Previous", Math.max(0, Math.min(offset, total) - this.size), offset > 0),
      step("Next", offset + this.size, offset + this.size < total),
    );
  }
}

export function numberColumn(title, cell, sort) {
  return { title, class: "number", cell, sort };
}
