// What a refresh must leave alone: the text that is selected, and the order of the rows that are
// selected or pointed at.

// A pointer that was merely left on a list must not hide new trouble for long.
const POINTING_MS = 30_000;

let pointed = null;
let pointedAt = 0;

document.addEventListener("pointermove", ({ target, pointerType }) => {
  pointed = pointerType === "touch" ? null : target.closest?.("[data-rows] > *");
  pointedAt = performance.now();
});
document.documentElement.addEventListener("pointerleave", () => {
  pointed = null;
});

function pointedRow() {
  return pointed?.isConnected && performance.now() - pointedAt < POINTING_MS ? pointed : null;
}

function selectedRange() {
  const selection = getSelection();
  if (selection.rangeCount === 0 || selection.isCollapsed) return null;
  return selection.getRangeAt(0);
}

// Says why the page may not be up to date, or is null.
export function holdNote() {
  if (selectedRange()) return "Selection held";
  return pointedRow() ? "Order held" : null;
}

// Calls `draw` with the hold for patch.js.
export function holdingStill(draw) {
  const range = selectedRange();
  const row = pointedRow();
  const touches = (node) => range?.intersectsNode(node) ?? false;
  const top = row?.getBoundingClientRect().top;
  draw({
    touches,
    covers: (node) => touches(node) && !node.contains(range.startContainer) && !node.contains(range.endContainer),
    keepsOrder: (list) => list.hasAttribute("data-rows") && (list.contains(row) || touches(list)),
  });
  // What is above the row may have changed its height.
  const moved = row?.isConnected ? row.getBoundingClientRect().top - top : 0;
  if (moved !== 0) scrollBy(0, moved);
}
