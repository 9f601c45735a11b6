import { field } from "../shared/controls.js";
import { openDialog } from "../shared/dialog.js";
import { h } from "../shared/dom.js";

/** @import { Point, Zone } from "../shared/types.js" */

/**
 * Asks for a zone's name and kind. Its corners can be typed, too.
 * @param {string} title
 * @param {Zone} zone
 * @param {(zone: Zone) => Promise<unknown>} save
 */
export function askForZone(title, zone, save) {
  const name = h("input", { value: zone.name, required: true });
  const text = zone.corners.map(([x, y]) => `(${x} ${y})`).join(" ");
  const corners = h("textarea", { rows: 2, required: true, spellcheck: "false" }, text);
  const isIgnored = h("input", { type: "checkbox", checked: zone.is_ignored });
  const run = async () =>
    save({
      name: name.value.trim(),
      corners: parseCorners(corners.value),
      is_ignored: isIgnored.checked,
    });
  return openDialog({
    title,
    content: [
      field("Name", name, "Zones of one name are one zone, even across cameras."),
      field("Corners", corners, "Each is (x y), in the video's pixels from the top left."),
      h("label", { class: "check" }, isIgnored, "Count nobody here, as on a street outside"),
    ],
    submit: { label: "Save", run },
  });
}

/**
 * @param {string} text
 * @returns {Point[]}
 */
function parseCorners(text) {
  const numbers = (text.match(/[^\s,;()[\]]+/g) ?? []).map(Number);
  if (numbers.length < 6 || numbers.length % 2 !== 0 || !numbers.every(Number.isFinite)) {
    throw new Error("Give at least three corners, such as (20 300) (250 280) (250 480)");
  }
  return Array.from(
    { length: numbers.length / 2 },
    (_, index) => /** @type {Point} */ (numbers.slice(2 * index, 2 * index + 2)),
  );
}
