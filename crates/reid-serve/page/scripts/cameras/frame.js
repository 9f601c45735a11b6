// A camera's view, with its zones.

import { apiUrl } from "../shared/api.js";
import { h, svg } from "../shared/dom.js";
import { icon } from "../shared/icons.js";

/** @import { Camera, Zone } from "../shared/types.js" */

/** @param {Camera} camera */
export function cameraFrame({ name, has_frame }) {
  const missing = h("div", { class: "no-frame" }, icon("camera"), "No frame was kept");
  if (!has_frame) return missing;
  const image = h("img", {
    loading: "lazy",
    alt: `The view of ${name}`,
    draggable: "false",
    onerror: () => image.replaceWith(missing),
    src: apiUrl("frame", { camera: name }),
  });
  return image;
}

/**
 * @param {Zone} zone
 * @param {number} fontSize In the frame's pixels
 */
export function zoneShape({ name, corners, is_ignored }, fontSize) {
  /** @param {0 | 1} axis */
  const middle = (axis) => corners.reduce((sum, corner) => sum + corner[axis], 0) / corners.length;
  return svg(
    "g",
    { class: is_ignored ? "zone ignored" : "zone" },
    svg("polygon", { points: corners.join(" ") }),
    svg("text", { x: middle(0), y: middle(1), "font-size": fontSize }, name),
  );
}
