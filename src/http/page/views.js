// Which view an address names. Each view gives its `tab`, whether it `isList`, its `requests` to
// the API, of which `main` is the one behind the link to JSON, its `title`, and `render`.

import { linkTo } from "./address.js";
import { h } from "./dom.js";
import * as events from "./events.js";
import * as group from "./group.js";
import * as groups from "./groups.js";
import * as topic from "./topic.js";
import * as topics from "./topics.js";

const LISTS = new Map(Object.entries({ groups, topics, events }));

export function viewFor(query) {
  if (query.has("group") || query.has("id")) return group;
  if (query.has("topic")) return topic;
  return LISTS.get(query.get("view")) ?? groups;
}

export function tabs(view, query) {
  return [...LISTS.keys()].map((tab) => {
    const href = linkTo({ view: tab === "groups" ? null : tab, cluster: query.get("cluster") });
    return h("a", { href, "aria-current": tab === view.tab && "page", "data-key": `tab ${tab}` }, tab);
  });
}
