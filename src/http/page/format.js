// Numbers as people read them. Unknown is a dash, never a zero.

export const UNKNOWN = "–";

const known =
  (format) =>
  (value, ...rest) =>
    value === null || value === undefined ? UNKNOWN : format(value, ...rest);

export const count = known(new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format);

export const compact = known(new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format);

export const rate = known((value) => `${compact(Math.round(value * 100) / 100)}/s`);

const UNITS = [
  ["d", 86400],
  ["h", 3600],
  ["m", 60],
  ["s", 1],
];

// The two largest units, such as "2h 5m".
export const duration = known((seconds) => {
  if (seconds === 0) return "0s";
  if (seconds < 1) return "<1s";
  const index = UNITS.findIndex(([, size]) => seconds >= size);
  const [[unit, size], [smallUnit, smallSize] = []] = UNITS.slice(index);
  const rest = Math.floor((seconds % size) / smallSize);
  return `${Math.floor(seconds / size)}${unit}${rest > 0 ? ` ${rest}${smallUnit}` : ""}`;
});

// For a group or a topic.
export function behind({ lag_seconds, lag_seconds_is_lower_bound }) {
  if (!lag_seconds_is_lower_bound) return duration(lag_seconds);
  return lag_seconds < 1 ? UNKNOWN : `≥ ${duration(lag_seconds)}`;
}

export const ago = known((time, now) => (now - time < 1 ? "just now" : `${duration(now - time)} ago`));

export function clock(time) {
  return new Date(time * 1000).toLocaleTimeString("en-GB");
}

export function plural(number, noun) {
  return `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
}

// Names that differ only in invisible characters must look different.
export function visible(text) {
  return text.replace(/[\p{Cc}\p{Cf}\p{Zl}\p{Zp}]/gu, (unseen) => `\\u{${unseen.codePointAt(0).toString(16)}}`);
}
