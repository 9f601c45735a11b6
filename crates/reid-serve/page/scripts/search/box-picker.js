// A box on a picture. It is drawn with a pointer, moved with the arrow keys, or typed.

import { field, whenSettled } from "../shared/controls.js";
import { h, setAttributes, svg } from "../shared/dom.js";
import { arrowStep, clamp, overlay, pointOf, setSize } from "../shared/pictures.js";

/** @import { Bounds, Point, Size } from "../shared/types.js" */

/** A smaller drag is a slip of the hand. */
const LEAST_PIXELS = 4;

/** @param {(box: Bounds) => void} onPick */
export function createBoxPicker(onPick) {
  /** @type {Size} */
  let size = [1, 1];
  /** @type {Bounds | undefined} */
  let box;
  /** @type {{from: Point, before: Bounds | undefined} | undefined} */
  let drag;
  /** The box that was last picked. When it comes back to be shown, typing may have gone on. */
  let picked = "";

  const image = h("img", { alt: "", draggable: "false" });
  const outline = svg("rect", { class: "box" });
  const layer = overlay();
  layer.append(outline);
  const stage = h(
    "div",
    {
      class: "stage drawable",
      tabindex: 0,
      role: "application",
      "aria-label": "The picture. Arrow keys move the box, and with Shift they size it.",
      onpointerdown,
      onpointermove,
      onpointerup,
      onpointercancel: onpointerup,
      onkeydown,
    },
    image,
    layer,
  );
  const inputs = ["Left", "Top", "Width", "Height"].map((label) => {
    const input = h("input", { type: "number", min: 0, onchange: readInputs });
    return { input, element: field(label, input) };
  });
  const pickSoon = whenSettled(pick, stage);

  function pick() {
    picked = String(box);
    if (box) onPick(box);
  }

  /** @param {Bounds | undefined} next */
  function draw(next) {
    box = next;
    const [x, y, width, height] = next ?? [0, 0, 0, 0];
    setAttributes(outline, { x, y, width, height });
    inputs.forEach(({ input }, index) => (input.value = String(next?.[index] ?? "")));
  }

  /** @param {PointerEvent} event */
  function onpointerdown(event) {
    if (event.button !== 0) return;
    stage.setPointerCapture(event.pointerId);
    drag = { from: pointOf(layer, event), before: box };
  }

  /** @param {PointerEvent} event */
  function onpointermove(event) {
    if (!drag) return;
    const [[x0, y0], [x1, y1]] = [drag.from, pointOf(layer, event)];
    draw([Math.min(x0, x1), Math.min(y0, y1), Math.abs(x1 - x0), Math.abs(y1 - y0)]);
  }

  function onpointerup() {
    if (!drag) return;
    if (box && box !== drag.before && Math.min(box[2], box[3]) >= LEAST_PIXELS) pick();
    else draw(drag.before);
    drag = undefined;
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    const step = arrowStep(event, size);
    if (!step) return;
    event.preventDefault();
    const [dx, dy] = step;
    const [x, y, width, height] = box ?? [0.45 * size[0], size[1] / 3, size[0] / 10, size[1] / 3];
    draw(
      fitted(event.shiftKey ? [x, y, width + dx, height + dy] : [x + dx, y + dy, width, height]),
    );
    pickSoon();
  }

  function readInputs() {
    const typed = /** @type {Bounds} */ (inputs.map(({ input }) => input.valueAsNumber));
    if (!typed.every(Number.isFinite)) return;
    draw(fitted(typed));
    pickSoon();
  }

  /**
   * @param {Bounds} bounds
   * @returns {Bounds}
   */
  function fitted([x, y, width, height]) {
    const left = Math.round(clamp(x, 0, size[0] - LEAST_PIXELS));
    const top = Math.round(clamp(y, 0, size[1] - LEAST_PIXELS));
    /** @type {(length: number, room: number) => number} */
    const fit = (length, room) => Math.round(clamp(length, LEAST_PIXELS, room));
    return [left, top, fit(width, size[0] - left), fit(height, size[1] - top)];
  }

  const numbers = h(
    "div",
    { class: "box-numbers", role: "group", "aria-label": "The box, in pixels" },
    ...inputs.map(({ element }) => element),
  );
  return {
    stage,
    numbers,
    /**
     * Gives the picture's size, and fails if it cannot be shown.
     * @param {string} url
     * @param {Bounds | undefined} bounds
     */
    async show(url, bounds) {
      if (image.getAttribute("src") !== url) image.src = url;
      if (String(bounds) !== picked) draw(bounds);
      picked = String(bounds);
      await image.decode();
      size = [image.naturalWidth, image.naturalHeight];
      setSize(layer, size);
      return size;
    },
  };
}
