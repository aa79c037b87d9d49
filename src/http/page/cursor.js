// The moment that the charts show, as chosen by mouse, touch or keyboard.

import { nearest, timeUnder } from "./chart.js";

// `times` gives those of the charts' points. `pointAt` takes one of them, or null for no cursor.
export function followCursor(times, pointAt) {
  let cursor = null;
  const move = (time) => {
    if (time === cursor) return;
    cursor = time;
    pointAt(time);
  };
  const follow = (event) => {
    const time = timeUnder(event);
    move(time === null ? null : times()[nearest(times(), time)]);
  };

  // A finger leaves the cursor where it was lifted, until it touches something else.
  document.addEventListener("pointerdown", follow);
  document.addEventListener("pointermove", follow);
  document.addEventListener("focusout", ({ target, relatedTarget }) => {
    if (target.matches(".chart") && !relatedTarget?.matches(".chart")) move(null);
  });
  document.addEventListener("keydown", (event) => {
    if (event.key === "Escape") move(null);
    const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
    if (!step || event.altKey || !event.target.matches(".chart")) return;
    const all = times();
    const from = cursor === null ? all.length - 1 : nearest(all, cursor);
    move(all[from + step] ?? all[from]);
  });
}
