// Draws zones on a frame, with a pointer or with the keyboard, and drags their corners.

import { fill, h, svg } from "../shared/dom.js";
import { arrowStep, overlay, pointOf, within } from "../shared/pictures.js";
import { zoneShape } from "./frame.js";

/** @import { Point, Size, Zone } from "../shared/types.js" */

/**
 * @param {HTMLElement} frame
 * @param {Size} size
 * @param {object} listeners
 * @param {(corners: Point[]) => void} listeners.onDrawn
 * @param {(zone: Zone, moved: Zone) => void} listeners.onMoved
 * @param {(corners: Point[] | null) => void} listeners.onDraft Null when drawing ends
 */
export function createZoneCanvas(frame, size, { onDrawn, onMoved, onDraft }) {
  /** @type {Zone[]} */
  let zones = [];
  /** @type {Point[] | null} */
  let draft = null;
  /** @type {{zone: Zone, index: number, from: Point, moved: Zone} | undefined} */
  let drag;
  let cursor = within([size[0] / 2, size[1] / 2], size);

  const radius = Math.max(...size) / 130;
  const layer = overlay(size);
  const element = h(
    "div",
    {
      class: "stage",
      role: "application",
      "aria-label": "The frame. Arrow keys move the cursor, Space sets a corner, Enter finishes.",
      onpointerdown,
      onpointermove,
      onpointerup,
      onpointercancel: onpointerup,
      onclick,
      onkeydown,
    },
    frame,
    layer,
  );

  /** @type {(a: Point, b: Point) => boolean} */
  const isNear = (a, b) => Math.hypot(a[0] - b[0], a[1] - b[1]) < 2 * radius;
  /** @param {Point} point */
  const handle = ([cx, cy]) => svg("circle", { class: "handle", cx, cy, r: radius });

  function draw() {
    const shown = zones.map((zone) => (zone === drag?.zone ? drag.moved : zone));
    const corners = draft ?? shown.flatMap((zone) => zone.corners);
    const [cx, cy] = cursor;
    fill(
      layer,
      ...shown.map((zone) => zoneShape(zone, Math.max(...size) / 45)),
      draft && svg("polygon", { class: "draft", points: [...draft, cursor].join(" ") }),
      ...corners.map(handle),
      draft && svg("circle", { class: "cursor", cx, cy, r: 1.6 * radius }),
    );
  }

  /** @param {Point[] | null} corners */
  function setDraft(corners) {
    draft = corners;
    element.classList.toggle("drawable", corners !== null);
    element.tabIndex = corners ? 0 : -1;
    draw();
    onDraft(corners);
  }

  function addCorner() {
    const [first, last] = [draft?.[0], draft?.at(-1)];
    // The first corner closes the outline, and so does a double click.
    if ((first && isNear(first, cursor)) || (last && String(last) === String(cursor))) finish();
    else if (draft) setDraft([...draft, cursor]);
  }

  function finish() {
    if (draft && draft.length >= 3) onDrawn(draft);
  }

  /** @param {MouseEvent} event */
  function onclick(event) {
    cursor = pointOf(layer, event);
    addCorner();
  }

  /** @param {PointerEvent} event */
  function onpointerdown(event) {
    if (draft || event.button !== 0) return;
    const from = pointOf(layer, event);
    for (const zone of zones) {
      const index = zone.corners.findIndex((corner) => isNear(corner, from));
      if (index >= 0) drag = { zone, index, from, moved: zone };
    }
    if (drag) element.setPointerCapture(event.pointerId);
  }

  /** @param {PointerEvent} event */
  function onpointermove(event) {
    if (!draft && !drag) return;
    cursor = pointOf(layer, event);
    if (drag && String(cursor) !== String(drag.from)) {
      drag.moved = { ...drag.zone, corners: drag.zone.corners.with(drag.index, cursor) };
    }
    draw();
  }

  /** @param {PointerEvent} event */
  function onpointerup(event) {
    const ended = drag;
    drag = undefined;
    if (!ended || ended.moved === ended.zone) return;
    if (event.type === "pointercancel") draw();
    else onMoved(ended.zone, ended.moved);
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (!draft) return;
    const step = arrowStep(event, size);
    const pace = event.shiftKey ? 10 : 1;
    if (step) cursor = within([cursor[0] + pace * step[0], cursor[1] + pace * step[1]], size);
    else if (event.key === " ") addCorner();
    else if (event.key === "Enter") finish();
    else if (event.key === "Backspace") setDraft(draft.slice(0, -1));
    else if (event.key === "Escape") setDraft(null);
    else return;
    event.preventDefault();
    draw();
  }

  return {
    element,
    finish,
    cancel: () => setDraft(null),
    begin() {
      setDraft([]);
      element.focus();
    },
    /** @param {Zone[]} saved */
    show(saved) {
      zones = saved;
      drag = undefined;
      draw();
    },
  };
}
