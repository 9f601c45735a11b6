// Cameras: a frame from each, and what was learned about them.

import { address } from "../shared/address.js";
import { api } from "../shared/api.js";
import { fill, fillList, h } from "../shared/dom.js";
import { emptyState, heading } from "../shared/layout.js";
import { overlay } from "../shared/pictures.js";
import { site } from "../shared/site.js";
import { counted, dotted, people } from "../shared/words.js";
import { findingCards } from "./findings.js";
import { cameraFrame, zoneShape } from "./frame.js";

/** @import { Screen } from "../shared/screen.js" */
/** @import { Camera } from "../shared/types.js" */

/** @returns {Screen} */
export function camerasScreen() {
  const subtitle = h("span");
  const tiles = h("ul", { class: "cameras", "aria-label": "Cameras" });
  const none = emptyState("camera", "No cameras yet", "They appear with their first visit.");
  const learned = h("div", { class: "columns" });
  return {
    head: heading("Cameras", subtitle),
    body: h("div", { class: "stack" }, tiles, none, learned),
    async load({ signal }) {
      const found = await api.cameras(signal);
      const count = found.cameras.length;
      const hint = site().has_boxes && "open one to draw zones";
      subtitle.textContent = dotted(counted(count, "camera"), hint);
      none.hidden = count > 0;
      fillList(tiles, found.cameras, cameraTile);
      fill(learned, ...findingCards(found));
    },
  };
}

/** @param {Camera} camera */
export function describeCamera({ person_count, visit_count, zones, recordings }) {
  const gone = recordings.filter(({ is_available }) => !is_available).length;
  return dotted(
    people(person_count),
    counted(visit_count, "visit"),
    zones.length > 0 && counted(zones.length, "zone"),
    gone > 0 && `${counted(gone, "video")} gone`,
  );
}

/** @param {Camera} camera */
function cameraTile(camera) {
  const { name, size, zones } = camera;
  const stage = h("div", { class: "stage" }, cameraFrame(camera));
  if (size) {
    const layer = overlay(size);
    layer.append(...zones.map((zone) => zoneShape(zone, Math.max(...size) / 28)));
    stage.append(layer);
    stage.style.aspectRatio = size.join(" / ");
  }
  const link = h(
    "a",
    { class: "tile", id: `camera-${name}`, href: address("cameras", name) },
    stage,
    h("strong", {}, name),
    h("small", {}, describeCamera(camera)),
  );
  return h("li", {}, link);
}
