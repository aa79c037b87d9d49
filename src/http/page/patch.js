// Views are built as fresh elements and patched into the page. An element with a data-key stays the
// same element for as long as its key is shown, wherever it moves.

import { h } from "./dom.js";

const NO_HOLD = { touches: () => false, covers: () => false, keepsOrder: () => false };

// `hold` says what must stay as it is; see hold.js.
export function show(parent, children, hold = NO_HOLD) {
  const focused = document.activeElement;
  patchChildren(parent, h("div", null, children), hold);
  // Moving an element takes the focus from it.
  if (focused?.isConnected && focused !== document.activeElement) focused.focus({ preventScroll: true });
}

// Children without a key are told apart by their kind, and then by their order.
function byIdentity(parent) {
  const seen = new Map();
  const children = new Map();
  for (const node of parent.childNodes) {
    const kind = `${node.nodeName} ${node.dataset?.key ?? node.classList?.[0] ?? ""}`;
    const nth = seen.get(kind) ?? 0;
    seen.set(kind, nth + 1);
    children.set(`${nth} ${kind}`, node);
  }
  return children;
}

function patchChildren(parent, fresh, hold) {
  const unwanted = byIdentity(parent);
  const wanted = [];
  for (const [identity, node] of byIdentity(fresh)) {
    const present = unwanted.get(identity);
    unwanted.delete(identity);
    if (present) patch(present, node, hold);
    wanted.push(present ?? node);
  }
  if (hold.keepsOrder(parent)) keepOrder(parent, wanted, unwanted.values());
  else arrange(parent, wanted, unwanted.values(), hold);
}

function keepOrder(parent, wanted, unwanted) {
  for (const row of unwanted) row.classList.add("old");
  const room = Math.max(0, wanted.length - parent.childNodes.length);
  parent.append(...wanted.filter((row) => row.parentNode !== parent).slice(0, room));
}

function arrange(parent, wanted, unwanted, hold) {
  const lingering = new Set();
  for (const node of unwanted) {
    if (hold.touches(node)) lingering.add(node);
    else node.remove();
  }
  let next = parent.firstChild;
  for (const node of wanted) {
    while (lingering.has(next)) next = next.nextSibling;
    if (node === next) next = next.nextSibling;
    else parent.insertBefore(node, next);
  }
}

function patch(old, fresh, hold) {
  if (old.isEqualNode(fresh)) return;
  if (old.nodeType === Node.TEXT_NODE) {
    if (!hold.touches(old)) old.data = fresh.data;
    return;
  }
  for (const name of old.getAttributeNames()) {
    if (!fresh.hasAttribute(name)) old.removeAttribute(name);
  }
  for (const { name, value } of fresh.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
  if (!hold.covers(old)) patchChildren(old, fresh, hold);
}
