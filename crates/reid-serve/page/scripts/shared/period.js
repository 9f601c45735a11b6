// The filter by time. The address holds `last`, which follows a live site, or `since` and `before`.

import { field, setChoices, whenSettled } from "./controls.js";
import { h } from "./dom.js";
import { applyFilter } from "./filters.js";
import { site } from "./site.js";
import { clock, day, parseClock, wallClock } from "./time.js";

/** @import { Parameters } from "./api.js" */
/** @import { Choice } from "./controls.js" */
/** @import { Filter } from "./filters.js" */
/** @import { Query } from "./screen.js" */

/** @type {Choice[]} */
const LATEST = [
  ["60", "Latest minute"],
  ["900", "Latest 15 minutes"],
  ["3600", "Latest hour"],
  ["86400", "Latest 24 hours"],
  ["604800", "Latest 7 days"],
  ["2592000", "Latest 30 days"],
];

/**
 * The chosen time, as parameters for the API.
 * @param {Query} query
 */
export function chosenPeriod({ last, since, before }) {
  const { span } = site();
  if (!last || !span) return { since, before };
  if (last === "day") return { since: `${wallClock(span.end).slice(0, 10)}T00:00` };
  return { since: Math.floor(span.end - Number(last)) };
}

/** @returns {Filter} */
export function periodFilter() {
  const select = h("select", { onchange: () => choose(select.value) });
  const ends = [timeFilter("since", "From"), timeFilter("before", "Until")];
  const parts = [field("Time", select), ...ends.map((end) => end.element)];
  const element = h("div", { class: "period" }, ...parts);
  return {
    element,
    show(query) {
      const isCustom = Boolean(query.since ?? query.before);
      element.hidden = !site().span;
      setChoices(select, choices(), isCustom ? "custom" : (query.last ?? ""));
      for (const end of ends) {
        end.element.hidden = !isCustom;
        end.show(query);
      }
    },
  };
}

/** @returns {Choice[]} */
function choices() {
  const { span, has_dates } = site();
  const seconds = span ? span.end - span.start : 0;
  const latest = LATEST.filter(([length]) => Number(length) < seconds);
  if (span && has_dates && day(span.start) !== day(span.end)) {
    latest.unshift(["day", `Latest day, ${day(span.end)}`]);
  }
  return [["", "All the time"], ...latest, ["custom", "Choose…"]];
}

/**
 * A step that suits one period may be far too fine for the next.
 * @param {Parameters} changes
 */
function applyPeriod(changes) {
  applyFilter({ ...changes, every: null });
}

/** @param {string} choice */
function choose(choice) {
  const { span, has_dates } = site();
  if (choice !== "custom" || !span) {
    applyPeriod({ last: choice, since: null, before: null });
    return;
  }
  const [since, before] = has_dates
    ? [span.start, span.end + 60].map((time) => wallClock(time).slice(0, 16))
    : [Math.floor(span.start), Math.floor(span.end) + 1];
  applyPeriod({ last: null, since, before });
}

/**
 * A date goes to the server as it was typed, to be read in the site's zone.
 * @param {string} name
 * @param {string} label
 * @returns {Filter}
 */
function timeFilter(name, label) {
  const input = h("input", { autocomplete: "off" });
  let applied = "";

  function apply() {
    const text = input.value.trim();
    const value = site().has_dates || !text ? text : parseClock(text);
    input.setCustomValidity(value === null ? "Write a time such as 0:01:30." : "");
    if (input.validity.valid) {
      applied = String(value);
      applyPeriod({ [name]: applied });
    } else if (!site().has_dates) {
      input.reportValidity();
    }
  }

  input.addEventListener("change", whenSettled(apply, input));
  return {
    element: field(label, input),
    show(query) {
      const { has_dates } = site();
      const type = has_dates ? "datetime-local" : "text";
      // The least date keeps a half-typed year from being applied.
      if (input.type !== type) Object.assign(input, { type, min: "1970-01-01T00:00" });
      const value = query[name] ?? "";
      if (value === applied) return;
      applied = value;
      input.value = has_dates || !value ? value : clock(Number(value));
      input.setCustomValidity("");
    },
  };
}
