// The top of a group's view: what is wrong, who is to blame, and what was lost.

import { topicLink } from "./address.js";
import { h } from "./dom.js";
import { ago, clock, count, duration, plural } from "./format.js";
import { MEMBERS, PARTITIONS } from "./group_lists.js";
import { host, name, sentence } from "./names.js";
import { callout } from "./parts.js";
import { CAUSES, NOT_READY, STATUSES, wordsFor } from "./words.js";

export function verdictCallout(group) {
  const { diagnosis, reason } = group;
  if (!diagnosis && !reason) return null;
  const status = wordsFor(STATUSES, group.status);
  const cause = diagnosis && (group.state === "not_ready" ? NOT_READY : wordsFor(CAUSES, diagnosis.cause));
  const facts = [...culpritFacts(group), ...blockerFacts(group), neededFact(group)].filter(Boolean);
  const fact = ([term, value]) => h("div", { "data-key": term }, h("dt", null, term), h("dd", null, value));
  return callout(
    "verdict",
    status.tone,
    (cause ?? status).label,
    diagnosis && h("p", { class: "diagnosis" }, sentence(diagnosis.text)),
    reason && h("p", { class: "reason" }, sentence(reason)),
    facts.length > 0 && h("dl", { class: "facts" }, facts.map(fact)),
    cause?.advice && h("p", { class: "advice" }, h("b", null, "What to do: "), cause.advice),
  );
}

function partitionLink(topic, partition) {
  return PARTITIONS.linkToRows(`${topic}/${partition}`, [name(topic), `/${partition}`]);
}

function culpritFacts({ diagnosis, cluster }) {
  if (!diagnosis) return [];
  const { topic, partition, client_id, client_host } = diagnosis;
  return [
    client_id && ["Client", MEMBERS.linkToRows(client_id, name(client_id))],
    client_host && ["Host", host(client_host)],
    topic && ["Topic", h("a", { href: topicLink(topic, cluster) }, name(topic))],
    topic && partition !== null && ["Partition", partitionLink(topic, partition)],
  ];
}

function blockerFacts({ blocker }) {
  if (!blocker) return [];
  return [
    ["Transaction at", [partitionLink(blocker.topic, blocker.partition), ` offset ${count(blocker.offset)}`]],
    ["Open for", `≥ ${duration(blocker.age_seconds)}`],
    blocker.transactional_id && ["Transactional id", name(blocker.transactional_id)],
    blocker.producer_id !== null && ["Producer id", String(blocker.producer_id)],
  ];
}

function neededFact({ consumers_needed, member_count }) {
  if (member_count === null || consumers_needed <= member_count) return null;
  return ["Members needed", `${count(consumers_needed)}; it has ${count(member_count)}`];
}

// `losses` is the API's answer with the group's latest losses and skips.
export function lossCallout(group, losses) {
  const { deleted, skipped } = group.missed_offsets_total;
  const lost = Math.max(deleted, group.lost_offsets);
  if (lost + skipped === 0) return null;
  const title = [lost > 0 && `${plural(lost, "offset")} deleted unread`, skipped > 0 && `${count(skipped)} skipped`];
  const event = ({ time, text }) =>
    h("li", null, h("b", null, clock(time)), ` (${ago(time, group.polled_at)}): `, sentence(text));
  const events = losses.events ?? [];
  const flagged = PARTITIONS.linkToRows("behind log", "Show the partitions that are behind the log");
  return callout(
    "losses",
    lost > 0 ? "bad" : "warn",
    title.filter(Boolean).join(", "),
    events.length > 0
      ? h("ul", null, events.map(event))
      : h("p", null, "No event that is still kept tells when. The table of topics tells where."),
    losses.total > events.length && h("p", { class: "muted" }, `And ${count(losses.total - events.length)} earlier.`),
    group.lost_offsets > 0 && h("p", { class: "link" }, flagged),
  );
}
