// Overview: visitors, dwell, occupancy and flows for a chosen time.

import { api } from "../shared/api.js";
import { fill, fillList, h } from "../shared/dom.js";
import { filterBar, selectFilter } from "../shared/filters.js";
import { card, heading, notice } from "../shared/layout.js";
import { chosenPeriod, periodFilter } from "../shared/period.js";
import { site } from "../shared/site.js";
import { period } from "../shared/time.js";
import { dotted, duration, people } from "../shared/words.js";
import { chart } from "./chart.js";
import { downloadMenu } from "./downloads.js";
import { describeFlows, headlines, placeTable } from "./figures.js";

/** @import { Parameters } from "../shared/api.js" */
/** @import { Choice } from "../shared/controls.js" */
/** @import { Screen } from "../shared/screen.js" */
/** @import { Counts, Place } from "../shared/types.js" */

const STEP_SECONDS = [1, 10, 60, 300, 900, 3600, 86400];
const MOST_STEPS = 1000;

/** @returns {Screen} */
export function overviewScreen() {
  /** @type {Parameters} */
  let chosen = {};
  /** @type {Counts | undefined} */
  let counts;

  const subtitle = h("span");
  const timeFilter = filterBar(periodFilter());
  const chartFilter = filterBar(
    selectFilter("place", "Place", () => placeChoices(counts?.places ?? [])),
    selectFilter("every", "Step", () => stepChoices((counts?.end ?? 0) - (counts?.start ?? 0))),
  );
  const occupancy = chart("occupancy", 240, "Nobody was seen in this time.");
  const dwell = chart("dwell", 200, "No stays in this time.");
  const flows = chart("flows", 200, "Nobody walked from one place to another.");
  const notices = h("div", { class: "notices" });
  const figures = h("dl", { class: "headlines" });
  const places = h("div");
  const legend = h(
    "p",
    { class: "legend" },
    h("span", { class: "peak" }, "Most at once"),
    h("span", { class: "mean" }, "Average"),
  );

  const menu = downloadMenu(() => chosen);
  return {
    head: heading("Overview", subtitle, timeFilter.element, menu),
    body: h(
      "div",
      { class: "stack overview" },
      notices,
      figures,
      card("Occupancy", chartFilter.element, occupancy.element, legend),
      h(
        "div",
        { class: "columns" },
        card("Dwell", h("p", {}, "Stays by their length"), dwell.element),
        card("Flows", h("p", {}, "Walks, and their median time"), flows.element),
      ),
      places,
    ),
    async load({ query, signal }) {
      timeFilter.show(query);
      chosen = { ...chosenPeriod(query), every: query.every };
      counts = await api.counts(chosen, signal);

      subtitle.textContent = describeTime(counts);
      chartFilter.show(query);
      fillList(notices, site().notices, notice);
      fill(figures, ...headlines(counts));
      fill(
        places,
        counts.places.length > 0 && card("Cameras and zones", null, placeTable(counts.places)),
      );

      const place = counts.places.find((own) => placeKey(own) === query.place);
      const peak = (place ?? counts).peak_occupancy;
      const where = place && { [place.kind]: place.name };
      occupancy.show(
        peak ? { ...chosen, ...where } : null,
        `Occupancy over time, with at most ${people(peak ?? 0)} at once`,
      );
      legend.hidden = !peak;
      const median = counts.median_dwell_seconds;
      dwell.show(
        median === null ? null : chosen,
        `Stays by their length, with a median of ${duration(median ?? 0)}`,
      );
      flows.show(counts.flows.length > 0 ? chosen : null, describeFlows(counts.flows));
    },
  };
}

/** @param {Counts} counts */
function describeTime({ start, end }) {
  const { kind, span, has_dates, time_zone } = site();
  const zone = time_zone === "local" ? "the server's time" : time_zone;
  return dotted(
    start !== null && end !== null && period({ start, end }, { withYear: true }),
    span ? (has_dates ? zone : "from the start of the recordings") : "No sighting has a time",
    kind === "gallery" && "follows the gallery as it grows",
  );
}

/** @param {Place} place */
function placeKey({ kind, name }) {
  return `${kind}:${name}`;
}

/**
 * @param {Place[]} places
 * @returns {Choice[]}
 */
function placeChoices(places) {
  /** @type {(place: Place) => Choice} */
  const choice = (place) => [
    placeKey(place),
    place.name + (place.kind === "zone" ? " (zone)" : ""),
  ];
  return [["", "Whole site"], ...places.map(choice)];
}

/**
 * @param {number} seconds The length of the chosen time
 * @returns {Choice[]}
 */
function stepChoices(seconds) {
  const steps = STEP_SECONDS.filter((step) => step < seconds && seconds / step <= MOST_STEPS);
  /** @type {(step: number) => Choice} */
  const choice = (step) => [String(step), duration(step)];
  return [["", "Automatic"], ...steps.map(choice)];
}
