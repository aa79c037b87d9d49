// Numbers as people read them. Unknown is a dash, never a zero.

export const UNKNOWN = "–";

const known =
  (format) =>
  (value, ...rest) =>
    value === null || value === undefined ? UNKNOWN : format(value, ...rest);

export const count = known(new Intl.NumberFormat("en", { maximumFractionDigits: 0 }).format);

export const compact = known(new Intl.NumberFormat("en", { notation: "compact", maximumSignificantDigits: 3 }).format);

const fraction = new Intl.NumberFormat("en", { maximumFractionDigits: 2 }).format;

export const rate = known((value) => `${value < 100 ? fraction(Number(value.toPrecision(3))) : count(value)}/s`);

// Spelt as in a reason, such as "1m17s". From an hour on it leaves out the seconds.
export const duration = known((seconds) => {
  if (seconds <= 0) return "0s";
  if (seconds < 1) return "<1s";
  const parts = [
    [Math.floor(seconds / 3600), "h"],
    [Math.floor(seconds / 60) % 60, "m"],
    [seconds < 3600 ? Math.floor(seconds) % 60 : 0, "s"],
  ];
  return parts.map(([number, unit]) => (number > 0 ? number + unit : "")).join("");
});

// For anything that has a lag in seconds.
export function behind({ lag_seconds, lag_seconds_is_lower_bound }) {
  if (!lag_seconds_is_lower_bound) return duration(lag_seconds);
  return lag_seconds < 1 ? UNKNOWN : `≥ ${duration(lag_seconds)}`;
}

export const ago = known((time, now) => (now - time < 1 ? "just now" : `${duration(now - time)} ago`));

// With the day, unless that is today.
export function clock(time) {
  const date = new Date(time * 1000);
  const timeOfDay = date.toLocaleTimeString("en-GB");
  if (date.toDateString() === new Date().toDateString()) return timeOfDay;
  return `${date.toLocaleDateString("en-GB", { day: "numeric", month: "short" })} ${timeOfDay}`;
}

export function plural(number, noun) {
  return `${count(number)} ${noun}${number === 1 ? "" : "s"}`;
}
