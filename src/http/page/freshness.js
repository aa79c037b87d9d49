// Says how old the numbers are, and warns when they cannot be trusted.

import { h, show } from "./dom.js";
import { clock, duration, plural } from "./format.js";

// `elapsed`: seconds since lagwatch gave `clusters`. Only this and lagwatch's own clock are used,
// so a browser whose clock is wrong shows the same.
export function showFreshness(clusters, elapsed, reachable) {
  const polled = clusters.filter(({ last_poll }) => last_poll);
  const age = (cluster) => cluster.last_poll.age_seconds + elapsed;
  const old = !reachable || polled.some((cluster) => !cluster.last_poll.up || isOverdue(cluster, age(cluster)));
  const oldest = duration(Math.max(...polled.map(age)));
  const named = (cluster) => (text) => (cluster.name ? `${cluster.name}: ${text}` : text);
  const alerts = reachable
    ? polled.flatMap((cluster) => warnings(cluster, age(cluster)).map(named(cluster)))
    : [`lagwatch cannot be reached.${polled.length > 0 ? " These numbers are old." : ""} Trying again.`];

  // One cluster's trouble does not make the others' numbers old.
  document.body.classList.toggle("old", !reachable || (old && clusters.length === 1));
  show(
    document.getElementById("freshness"),
    polled.length > 0 && h("span", { class: `key ${old ? "bad" : "good"}` }, `Polled ${oldest} ago`),
  );
  show(
    document.getElementById("alerts"),
    alerts.map((text) => h("p", { class: old ? "bad" : "warn" }, text)),
  );
}

function isOverdue(cluster, age) {
  return age > 2 * cluster.last_poll.interval_seconds + 10;
}

// These hold no running figure, or a screen reader would say them again every second.
function warnings(cluster, age) {
  const poll = cluster.last_poll;
  if (!poll.up) {
    if (poll.last_success === null) return ["Kafka has not answered yet. lagwatch doctor can tell why."];
    return [`Kafka has not answered since ${clock(poll.last_success)}. Any numbers are old.`];
  }
  const down = poll.brokers
    .filter(({ up }) => up === false)
    .map(({ id, address }) => (address ? `broker ${id} (${address})` : `broker ${id}`));
  return [
    isOverdue(cluster, age) && `No poll has ended since ${clock(poll.time)}. These numbers are old.`,
    down.length > 0 && `No answer from ${down.join(", ")}.`,
    poll.dropped_groups > 0 && `A limit leaves out ${plural(poll.dropped_groups, "group")}.`,
  ].filter(Boolean);
}
