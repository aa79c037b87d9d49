// Says how old the numbers are, and warns when they cannot be trusted.

import { h } from "./dom.js";
import { clock, duration, plural } from "./format.js";
import { holdNote } from "./hold.js";
import { visible } from "./names.js";
import { show } from "./patch.js";

// Gives each cluster its `age`, its `health` in words, and whether its numbers are `old`.
// `elapsed`: seconds since lagwatch gave `clusters`. Only this and lagwatch's own clock are used,
// so a browser whose clock is wrong shows the same.
export function assess(clusters, elapsed, reachable) {
  return clusters.map((cluster) => {
    const age = cluster.last_poll ? cluster.last_poll.age_seconds + elapsed : null;
    const health = reachable ? healthOf(cluster.last_poll, age) : { label: "No contact", tone: "bad" };
    return { ...cluster, age, health, old: health.tone === "bad" };
  });
}

function healthOf(poll, age) {
  if (!poll) return { label: "Connecting", tone: "quiet" };
  if (!poll.up) return { label: "Unreachable", tone: "bad" };
  if (age > 2 * poll.interval_seconds + 10) return { label: "Overdue", tone: "bad" };
  const degraded = poll.brokers.some(({ up }) => up === false) || poll.unknown_partitions > 0;
  return degraded ? { label: "Degraded", tone: "warn" } : { label: "Connected", tone: "good" };
}

// Takes what `assess` gives.
export function showFreshness(clusters, reachable) {
  const polled = clusters.filter(({ last_poll }) => last_poll);
  const tone = clusters.some(({ old }) => old) ? "bad" : "good";
  const oldest = duration(Math.max(...polled.map(({ age }) => age)));
  const note = holdNote();
  show(document.getElementById("freshness"), [
    note && h("span", { class: "held" }, note),
    polled.length > 0 && h("span", { class: `key ${tone}` }, `Polled ${oldest} ago`),
  ]);

  const alert = (cluster) => (text) =>
    h("p", { class: cluster.old ? "bad" : "warn" }, visible(cluster.name ? `${cluster.name}: ${text}` : text));
  const lost = `lagwatch cannot be reached.${polled.length > 0 ? " These numbers are old." : ""} Trying again.`;
  show(
    document.getElementById("alerts"),
    reachable ? polled.map((cluster) => warnings(cluster).map(alert(cluster))) : h("p", { class: "bad" }, lost),
  );
}

// These hold no running figure, or a screen reader would say them again every second.
function warnings({ last_poll: poll, old }) {
  if (!poll.up) {
    if (poll.last_success === null) return ["Kafka has not answered yet. lagwatch doctor can tell why."];
    return [`Kafka has not answered since ${clock(poll.last_success)}. Any numbers are old.`];
  }
  const down = poll.brokers
    .filter(({ up }) => up === false)
    .map(({ id, address }) => (address ? `broker ${id} (${address})` : `broker ${id}`));
  return [
    old && `No poll has ended since ${clock(poll.time)}. These numbers are old.`,
    down.length > 0 && `No answer from ${down.join(", ")}.`,
    poll.dropped_groups > 0 && `A limit leaves out ${plural(poll.dropped_groups, "group")}.`,
  ].filter(Boolean);
}
