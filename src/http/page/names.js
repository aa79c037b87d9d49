// Strangers' text, made legible.

import { h } from "./dom.js";

const LETTERS = new Intl.Segmenter("en", { granularity: "grapheme" });
const UNSEEN = /[\p{Cc}\p{Cf}\p{Z}\p{Default_Ignorable_Code_Point}\u2800]/u;
// An emoji may hold joiners and selectors, which are seen in their effect.
const EMOJI_OR_UNSEEN = new RegExp(`(\\p{RGI_Emoji}| )|${UNSEEN.source}`, "gv");
const MOST_UNITS_IN_A_LETTER = 16;

// Names that differ only in invisible characters must look different.
export function visible(text) {
  const escaped = text.replace(EMOJI_OR_UNSEEN, (match, seen) => seen ?? `\\u{${match.codePointAt(0).toString(16)}}`);
  return escaped.replace(/^ +|(?<! ) +$/g, (spaces) => "␣".repeat(spaces.length));
}

// Cuts between letters as people see them, so never inside an emoji.
export function shortened(text, longest) {
  if (text.length <= longest) return text;
  let letters = 0;
  for (const { index, segment } of LETTERS.segment(text)) {
    letters += 1;
    const tooLong = letters > longest || index + segment.length > longest * MOST_UNITS_IN_A_LETTER;
    if (tooLong) return `${text.slice(0, index)}…`;
  }
  return text;
}

// It cannot reorder the text around it.
export function name(text, longest = 200) {
  if (text === "") return h("i", { class: "muted" }, "(empty name)");
  return h("bdi", null, visible(shortened(text, longest)));
}

// A sentence of lagwatch's, which may quote names.
export function sentence(text) {
  return visible(shortened(text, 1000));
}

export function host(address) {
  return h("span", { class: "host" }, visible(address.replace(/^\//, "")));
}

// Members may share a client id, a host or both, so this has all that tells them apart but their random ids.
export function member({ client_id, instance_id, host: address }) {
  return [name(client_id), instance_id && [" (", name(instance_id), ")"], " ", host(address)];
}
