// The overview's headline figures and its table.

import { h } from "../shared/dom.js";
import { table } from "../shared/layout.js";
import { moment } from "../shared/time.js";
import { dotted, duration, number } from "../shared/words.js";

/** @import { Counts, Figures, Flow, Place } from "../shared/types.js" */

const MOST_FLOWS = 7;

/** @param {Counts} counts */
export function headlines(counts) {
  const busiest = counts.occupancy.find(
    (own) => own.peak > 0 && own.peak === counts.peak_occupancy,
  );
  const walks = counts.flows
    .filter(({ kind }) => kind === "camera")
    .reduce((sum, flow) => sum + flow.walks, 0);
  const visitors = dotted(
    `${number(counts.returning)} returning`,
    counts.staff > 0 && `${number(counts.staff)} staff left out`,
  );
  return [
    headline("Visitors", number(counts.visitors), visitors),
    headline("Median dwell", dwell(counts), "from first to last sighting"),
    headline("Peak occupancy", peak(counts), busiest ? `around ${moment(busiest.start)}` : ""),
    headline("Walks", number(walks), "from one camera to another"),
  ];
}

/** @param {Place[]} places */
export function placeTable(places) {
  const rows = places.map((place) => [
    placeName(place),
    number(place.visitors),
    dwell(place),
    peak(place),
  ]);
  return table(["Place", "Visitors", "Median dwell", "Peak"], rows);
}

/**
 * The chart of flows in words.
 * @param {Flow[]} flows
 */
export function describeFlows(flows) {
  const busiest = flows.toSorted((a, b) => b.walks - a.walks).slice(0, MOST_FLOWS);
  return busiest.map(({ from, to, walks }) => `${from} to ${to}: ${number(walks)}`).join(", ");
}

/**
 * @param {string} label
 * @param {string} figure
 * @param {string} detail
 */
function headline(label, figure, detail) {
  return h("div", { class: "card" }, h("dt", {}, label), h("dd", {}, figure), h("dd", {}, detail));
}

/** @param {Place} place */
function placeName({ name, kind }) {
  return h("span", {}, name, " ", kind === "zone" && h("span", { class: "tag" }, "zone"));
}

/** @param {Figures} figures */
function dwell({ median_dwell_seconds: seconds }) {
  return seconds === null ? "–" : duration(seconds);
}

/** @param {Figures} figures */
function peak({ peak_occupancy: count }) {
  return count === null ? "–" : number(count);
}
