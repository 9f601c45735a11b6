// Numbers and people in words.

/** @import { Headcount, Person } from "./types.js" */

/** @param {number} count */
export function number(count) {
  return count.toLocaleString("en");
}

/**
 * @param {number} count
 * @param {string} one
 * @param {string} [many]
 */
export function counted(count, one, many = `${one}s`) {
  return `${number(count)} ${count === 1 ? one : many}`;
}

/** @param {number} count */
export function people(count) {
  return counted(count, "person", "people");
}

/** @param {Headcount} headcount */
export function countRange({ count_range: range }) {
  return range && range[0] < range[1] ? `${number(range[0])} to ${number(range[1])}` : null;
}

/**
 * A length of time in its two largest units, such as `1 min 15 s`.
 * @param {number} seconds
 */
export function duration(seconds) {
  if (seconds < 9.95) return `${Number(seconds.toFixed(1))} s`;
  const whole = Math.round(seconds);
  const minutes = Math.round(seconds / 60);
  const hours = Math.round(seconds / 3600);
  /** @type {(count: number, per: number, large: string, small: string) => string} */
  const both = (count, per, large, small) =>
    `${Math.floor(count / per)} ${large}${count % per ? ` ${count % per} ${small}` : ""}`;
  if (whole < 60) return `${whole} s`;
  if (whole < 3600) return both(whole, 60, "min", "s");
  return minutes < 24 * 60 ? both(minutes, 60, "h", "min") : both(hours, 24, "d", "h");
}

/**
 * It never claims to be certain.
 * @param {number} probability
 */
export function percent(probability) {
  if (probability < 0.01) return "under 1%";
  return probability > 0.99 ? "over 99%" : `${Math.round(100 * probability)}%`;
}

/** @param {Person} person */
export function nameOf(person) {
  return person.name ?? `Person ${person.id}`;
}

/** @param {(string | null | undefined | false)[]} facts */
export function dotted(...facts) {
  return facts.filter(Boolean).join(" · ");
}
