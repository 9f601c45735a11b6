import { apiUrl } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { clamp } from "../shared/pictures.js";
import { site } from "../shared/site.js";

/** @import { Parameters } from "../shared/api.js" */

/**
 * One of the server's charts. It is drawn for the width at hand, so that its text keeps its size.
 * @param {"occupancy" | "dwell" | "flows"} name
 * @param {number} height
 * @param {string} emptyText
 */
export function chart(name, height, emptyText) {
  const image = h("img", { height, alt: "" });
  const empty = h("p", {}, emptyText);
  const element = h("div", { class: "chart" }, image, empty);
  element.style.height = `${height}px`;
  /** @type {Parameters | null} */
  let shown = null;

  function draw() {
    if (!shown || element.clientWidth === 0) return;
    const width = clamp(element.clientWidth, 200, 4000);
    const src = apiUrl("chart", { name, width, height, ...shown, version: site().version });
    if (src !== image.getAttribute("src")) image.src = src;
  }

  new ResizeObserver(draw).observe(element);
  return {
    element,
    /**
     * @param {Parameters | null} parameters Null if there is nothing to draw
     * @param {string} description For those who cannot see it
     */
    show(parameters, description) {
      shown = parameters;
      image.alt = description;
      image.hidden = !parameters;
      empty.hidden = Boolean(parameters);
      draw();
    },
  };
}
