// A camera's zones: the frame to draw on, the list, and their saving.

import { api } from "../shared/api.js";
import { noteStep } from "../shared/changes.js";
import { button, iconButton } from "../shared/controls.js";
import { fillList, h } from "../shared/dom.js";
import { card } from "../shared/layout.js";
import { changeSite } from "../shared/site.js";
import { toastError } from "../shared/toast.js";
import { cameraFrame } from "./frame.js";
import { createZoneCanvas } from "./zone-canvas.js";
import { askForZone } from "./zone-dialog.js";

/** @import { Camera, Point, Size, Zone } from "../shared/types.js" */

const HINT = "Somebody is in a zone while their feet are. Drag a corner to move it.";
const DRAWING_HINT =
  "Click each corner, and the first one again to finish. " +
  "Or move with the arrow keys, set a corner with Space, and finish with Enter.";

/**
 * @param {Camera} camera
 * @param {Size} size
 */
export function createZoneEditor(camera, size) {
  let { zones } = camera;
  const canvas = createZoneCanvas(cameraFrame(camera), size, { onDrawn, onMoved, onDraft });
  const hint = h("p", { role: "status" });
  const begin = button("Draw a zone", canvas.begin, { icon: "plus", kind: "primary" });
  const finish = button("Finish", canvas.finish, { kind: "primary" });
  const cancel = button("Cancel", canvas.cancel);
  const toolbar = h(
    "div",
    { class: "toolbar" },
    hint,
    h("div", { class: "actions" }, cancel, finish, begin),
  );
  const list = h("ul", { class: "zones" });
  const none = h("p", {}, "None yet. Each zone gets its own counts in the overview.");
  onDraft(null);

  /** @param {Point[] | null} corners */
  function onDraft(corners) {
    const wasDrawing = begin.hidden;
    hint.textContent = corners ? DRAWING_HINT : HINT;
    begin.hidden = corners !== null;
    finish.hidden = cancel.hidden = corners === null;
    finish.disabled = (corners?.length ?? 0) < 3;
    if (wasDrawing && !corners) begin.focus({ preventScroll: true });
  }

  /** @param {Point[]} corners */
  function onDrawn(corners) {
    const dialog = askForZone(
      "New zone",
      { name: "", corners, is_ignored: false },
      async (zone) => {
        await save(`Drew the zone ${zone.name}`, [...zones, zone]);
        dialog.close();
        canvas.cancel();
      },
    );
  }

  /** @type {(zone: Zone, moved: Zone) => void} */
  function onMoved(zone, moved) {
    replace(`Moved a corner of the zone ${zone.name}`, zone, [moved]).catch(toastError);
  }

  /**
   * @param {string} description
   * @param {Zone} old
   * @param {Zone[]} replacements
   */
  async function replace(description, old, replacements) {
    const index = zones.findIndex((zone) => JSON.stringify(zone) === JSON.stringify(old));
    if (index < 0) throw new Error("Somebody else has changed this zone meanwhile");
    await save(description, zones.toSpliced(index, 1, ...replacements));
  }

  /**
   * The server refuses if its zones are not those that were shown, so no other tab's are lost.
   * @param {string} description
   * @param {Zone[]} next
   */
  function save(description, next) {
    const { name } = camera;
    const before = zones;
    return changeSite(async () => {
      const { cameras } = await api.setZones(name, next, before);
      const saved = cameras.find((own) => own.name === name)?.zones ?? next;
      noteStep({ description, revert: () => api.setZones(name, before, saved) });
    });
  }

  /** @param {Zone} zone */
  function row(zone) {
    const edit = () =>
      askForZone(`Edit the zone ${zone.name}`, zone, (changed) =>
        replace(`Changed the zone ${changed.name}`, zone, [changed]),
      );
    const remove = () => replace(`Deleted the zone ${zone.name}`, zone, []).catch(toastError);
    return h(
      "li",
      { class: zone.is_ignored && "ignored" },
      h("span", {}, zone.name, " ", zone.is_ignored && h("span", { class: "tag" }, "not counted")),
      iconButton("edit", `Edit ${zone.name}`, edit),
      iconButton("trash", `Delete ${zone.name}`, remove),
    );
  }

  return {
    view: h("div", { class: "card" }, canvas.element, toolbar),
    list: card("Zones", null, list, none),
    begin: canvas.begin,
    /** @param {Zone[]} saved */
    show(saved) {
      zones = saved;
      canvas.show(saved);
      fillList(list, saved, row);
      none.hidden = saved.length > 0;
    },
  };
}
