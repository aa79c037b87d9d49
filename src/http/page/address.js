// All state is in the address, so any view can be passed on as a link.

function changed(query, changes) {
  for (const [key, value] of Object.entries(changes)) {
    if (value === null) query.delete(key);
    else query.set(key, value);
  }
  const text = query.toString();
  return text === "" ? "./" : `?${text}`;
}

// The present address with `changes`; null removes a parameter.
export function linkWith(changes) {
  return changed(new URLSearchParams(location.search), changes);
}

// An address with these parameters alone.
export function linkTo(parameters) {
  return changed(new URLSearchParams(), parameters);
}

export function groupLink({ name, id, cluster }) {
  // Servers and proxies refuse long addresses, and Kafka allows 32 KB in a name.
  const fits = encodeURIComponent(name).length <= 1000;
  return linkTo({ ...(fits ? { group: name } : { id }), cluster: cluster || null });
}

export function topicLink(name, cluster) {
  return linkTo({ topic: name, cluster: cluster || null });
}

// The values of a parameter that separates them by commas.
export function choices(query, key) {
  const values = (query.get(key) ?? "").split(",").map((value) => value.trim());
  return values.filter((value) => value !== "");
}
