// Numbers, times and names as people read them.

const WHEN = new Intl.DateTimeFormat(undefined, { dateStyle: "medium", timeStyle: "short" });
const HOUR = 3600;

export const NOTHING = "–";

export const number = (value) => Number(value).toLocaleString("en");
export const counted = (count, noun, plural = `${noun}s`) =>
  `${number(count)} ${count === 1 ? noun : plural}`;
export const score = (value) => (value === null ? NOTHING : value.toFixed(2));
export const percent = (value) => (value === null ? NOTHING : `${Math.round(value * 100)}%`);
export const when = (time) => (time ? WHEN.format(new Date(time)) : NOTHING);
export const seconds = (from, to) => (new Date(to) - new Date(from)) / 1000;
export const cut = (text, length) => (text.length > length ? `${text.slice(0, length)}…` : text);

export function duration(total) {
  if (total < 1) return `${Math.round(total * 1000)} ms`;
  if (total < 120) return `${total.toFixed(1)} s`;
  if (total < 2 * HOUR) return `${Math.round(total / 60)} min`;
  if (total < 48 * HOUR) return `${Math.round(total / HOUR)} h`;
  return counted(Math.round(total / 24 / HOUR), "day");
}

export const kindName = (kind) => (kind === "connection" ? "host" : kind.replaceAll("_", " "));

const VERBS = { SET_ID: "sought privilege", EXECUTED: "ran", CONNECTED: "contacted" };
export const verb = (type) => VERBS[type] ?? type.toLowerCase();
