// Crops of people, and frames that can be drawn on.

import { apiUrl } from "./api.js";
import { h, setAttributes, svg } from "./dom.js";
import { icon } from "./icons.js";
import { site } from "./site.js";

/** @import { Point, Size, VisitId } from "./types.js" */

/**
 * A visit's crop, or an outline where none was kept.
 * @param {VisitId} visit
 * @param {string} [alt] Empty if the text beside it says who it is
 */
export function crop(visit, alt = "") {
  const element = h("span", { class: site().has_pictures ? "crop" : "crop unkept" });
  const showOutline = () => element.replaceChildren(icon("person"));
  if (site().has_pictures) {
    const src = apiUrl("picture", { visit });
    element.append(h("img", { loading: "lazy", alt, onerror: showOutline, src }));
  } else {
    showOutline();
  }
  return element;
}

/**
 * A layer over a picture or a video, in the pixels of that.
 * @param {Size} [size]
 */
export function overlay(size) {
  const layer = svg("svg", { class: "overlay", "aria-hidden": "true" });
  if (size) setSize(layer, size);
  return layer;
}

/**
 * @param {SVGSVGElement} layer
 * @param {Size} size
 */
export function setSize(layer, [width, height]) {
  setAttributes(layer, { viewBox: `0 0 ${width} ${height}` });
}

/**
 * The pixel under the pointer, or the nearest one.
 * @param {SVGSVGElement} layer
 * @param {MouseEvent} event
 */
export function pointOf(layer, event) {
  const onScreen = new DOMPoint(event.clientX, event.clientY);
  const { x, y } = onScreen.matrixTransform(layer.getScreenCTM()?.inverse());
  const { width, height } = layer.viewBox.baseVal;
  return within([x, y], [width, height]);
}

/**
 * @param {Point} point
 * @param {Size} size
 * @returns {Point}
 */
export function within([x, y], [width, height]) {
  return [Math.round(clamp(x, 0, width)), Math.round(clamp(y, 0, height))];
}

/**
 * @param {number} value
 * @param {number} least
 * @param {number} most
 */
export function clamp(value, least, most) {
  return Math.max(least, Math.min(value, most));
}

/** @type {Record<string, Point>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/**
 * How far an arrow key moves something in a frame.
 * @param {KeyboardEvent} event
 * @param {Size} size
 * @returns {Point | undefined}
 */
export function arrowStep(event, [width, height]) {
  const direction = event.altKey || event.metaKey ? undefined : ARROWS[event.key];
  const pixels = Math.ceil(Math.max(width, height) / 100);
  return direction && [direction[0] * pixels, direction[1] * pixels];
}
