// Times in the site's zone, whatever the browser's. A site without dates counts from 0:00:00.

import { site } from "./site.js";

/** @import { Span } from "./types.js" */

const MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split(" ");

/** @type {Map<string, Intl.DateTimeFormat | null>} */
const offsetFormats = new Map();

/**
 * `2026-03-14T09:00:05`, as the site's clocks show it.
 * @param {number} time
 */
export function wallClock(time) {
  return new Date((time + utcOffset(time)) * 1000).toISOString().slice(0, 19);
}

/**
 * `09:00:05`, or `0:01:05` without dates.
 * @param {number} time
 */
export function clock(time) {
  if (site().has_dates) return wallClock(time).slice(11);
  const whole = Math.floor(Math.abs(time));
  const [minutes, seconds] = [Math.floor(whole / 60), whole].map((part) =>
    String(part % 60).padStart(2, "0"),
  );
  return `${time < 0 ? "−" : ""}${Math.floor(whole / 3600)}:${minutes}:${seconds}`;
}

/**
 * `14 Mar 2026`.
 * @param {number} time
 */
export function day(time) {
  const [year, month, date] = wallClock(time).split(/[-T]/).map(Number);
  return `${date} ${MONTHS[Number(month) - 1]} ${year}`;
}

/**
 * The clock, after the day if the site has several.
 * @param {number} time
 */
export function moment(time) {
  const { has_dates, span } = site();
  const hasDays = has_dates && span && day(span.start) !== day(span.end);
  return hasDays ? `${day(time).replace(/ \d+$/, "")}, ${clock(time)}` : clock(time);
}

/**
 * @param {Span} span
 * @param {{withYear?: boolean}} [options] Whether to give the whole date
 */
export function period({ start, end }, { withYear = false } = {}) {
  const { has_dates } = site();
  /** @param {number} time */
  const dated = (time) => (withYear && has_dates ? `${day(time)}, ${clock(time)}` : moment(time));
  if (Math.floor(start) === Math.floor(end)) return dated(start);
  return `${dated(start)} – ${has_dates && day(start) !== day(end) ? dated(end) : clock(end)}`;
}

/**
 * The seconds in `1:02:05`, `2:05` or `125`.
 * @param {string} text
 */
export function parseClock(text) {
  if (!/^\d+(:[0-5]?\d){0,2}(\.\d+)?$/.test(text)) return null;
  return text.split(":").reduce((seconds, part) => seconds * 60 + Number(part), 0);
}

/** @param {number} time */
function utcOffset(time) {
  const { time_zone, utc_offset } = site();
  const name = offsetFormat(time_zone)?.format(time * 1000);
  if (!name) return utc_offset;
  const [, sign, hours = 0, minutes = 0] = /GMT([+-])(\d+):(\d+)/.exec(name) ?? [];
  return (sign === "-" ? -60 : 60) * (60 * Number(hours) + Number(minutes));
}

/**
 * It is null for a zone that has no name, such as a fixed offset.
 * @param {string} timeZone
 */
function offsetFormat(timeZone) {
  if (!offsetFormats.has(timeZone)) {
    try {
      const format = new Intl.DateTimeFormat("en", { timeZone, timeZoneName: "longOffset" });
      offsetFormats.set(timeZone, format);
    } catch {
      offsetFormats.set(timeZone, null);
    }
  }
  return offsetFormats.get(timeZone);
}
