// What linking learned about the cameras.

import { h } from "../shared/dom.js";
import { card } from "../shared/layout.js";
import { duration } from "../shared/words.js";

/** @import { Cameras } from "../shared/types.js" */

/** Clocks that differ by less agree. */
const LEAST_OFFSET_SECONDS = 0.05;

/**
 * @param {Cameras} cameras
 * @param {string} [only] Leaves out what does not concern this camera
 */
export function findingCards({ floors, routes }, only) {
  /** @param {{cameras: string[]}} finding */
  const matters = ({ cameras }) => only === undefined || cameras.includes(only);
  return [
    findings(
      "Shared floors",
      floors.filter(matters).map(({ cameras: [a, b] }) => [`${a} and ${b}`, "see one floor"]),
      "None was found. Where cameras share one, people are matched by where they stand.",
    ),
    findings(
      "Clocks",
      floors.filter(matters).map(describeClocks),
      "Clocks can be compared only between cameras that share a floor.",
    ),
    findings(
      "Routes",
      routes.filter(matters).map(describeRoute),
      "No usual travel time from one camera to another was learned.",
    ),
  ];
}

/** @param {Cameras["floors"][number]} floor */
function describeClocks({ cameras: [first, second], clock_offset: ahead }) {
  if (Math.abs(ahead) < LEAST_OFFSET_SECONDS) return [`${first} and ${second}`, "agree"];
  return [second, `${duration(Math.abs(ahead))} ${ahead > 0 ? "ahead of" : "behind"} ${first}`];
}

/** @param {Cameras["routes"][number]} route */
function describeRoute({ cameras: [from, to], seconds }) {
  return [`${from} → ${to}`, seconds > 0 ? `about ${duration(seconds)}` : "at once"];
}

/**
 * @param {string} title
 * @param {string[][]} rows
 * @param {string} emptyText
 */
function findings(title, rows, emptyText) {
  const items = rows.map(([what, how]) => h("li", {}, h("strong", {}, what), h("span", {}, how)));
  const list = h("ul", { class: "findings" }, ...items);
  return card(title, null, rows.length > 0 ? list : h("p", {}, emptyText));
}
