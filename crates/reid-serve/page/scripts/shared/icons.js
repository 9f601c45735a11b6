// Line icons on a grid of 20.

import { svg } from "./dom.js";

const PATHS = {
  back: "M12 4.5 6.5 10l5.5 5.5",
  camera: "M2.5 5.5h10v9h-10zM12.5 9l5-3v8l-5-3",
  check: "m4 10.5 4 4 8-9",
  close: "m5 5 10 10M15 5 5 15",
  download: "M10 3v10m-4-4 4 4 4-4M4 16.5h12",
  edit: "m3.5 16.5.8-3.7 9.2-9.3 3 3-9.3 9.2zM11.5 5.5l3 3",
  forward: "m8 4.5 5.5 5.5L8 15.5",
  info: "M10 2.5a7.5 7.5 0 1 0 0 15 7.5 7.5 0 0 0 0-15M10 9.5v4M10 6.5v.1",
  keys: "M2.5 5h15v10h-15zM6 8.5h.1M10 8.5h.1M14 8.5h.1M7 12h6",
  merge: "M3 5h3l4 5h7M3 15h3l4-5m4-3 3 3-3 3",
  nobody: "M10 3a7 7 0 1 0 0 14 7 7 0 0 0 0-14M5 5l10 10",
  pause: "M7 4.5v11M13 4.5v11",
  person: "M10 3.5a3 3 0 1 0 0 6 3 3 0 0 0 0-6M4 16.5a6 4.5 0 0 1 12 0",
  picture: "M3 4h14v12H3zM3 13l4-4 4 4 2-2 4 4M13 7.5h.1",
  play: "M6.5 4v12l9.5-6z",
  plus: "M10 4v12M4 10h12",
  search: "M9 3.5a5.5 5.5 0 1 0 0 11 5.5 5.5 0 0 0 0-11M13 13l4 4",
  split: "M10 3v14M3 7h4v6H3M17 7h-4v6h4",
  tag: "M3.5 3.5H10l7 7-6.5 6.5-7-7zM7 7h.1",
  trash: "M3.5 5.5h13M8 5.5v-2h4v2M5.5 5.5l.7 11h7.6l.7-11",
  undo: "M7 4 3.5 7.5 7 11M3.5 7.5H12a4.25 4.25 0 0 1 0 8.5H8",
};

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  const attributes = { class: "icon", viewBox: "0 0 20 20", "aria-hidden": "true" };
  return svg("svg", attributes, svg("path", { d: PATHS[name] }));
}
