// One camera: its zones, and what was learned about it.

import { address } from "../shared/address.js";
import { api, ApiError } from "../shared/api.js";
import { linkButton } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { backLink, card, heading } from "../shared/layout.js";
import { site } from "../shared/site.js";
import { findingCards } from "./findings.js";
import { cameraFrame } from "./frame.js";
import { describeCamera } from "./screen.js";
import { createZoneEditor } from "./zone-editor.js";

/** @import { Screen } from "../shared/screen.js" */
/** @import { Camera } from "../shared/types.js" */

const NO_ZONES =
  "Zones need to know where people stood. Only the folder of a link on videos keeps that.";

/**
 * @param {string} name
 * @returns {Screen}
 */
export function cameraScreen(name) {
  /** @type {ReturnType<typeof createZoneEditor> | undefined} */
  let editor;
  const [subtitle, view, zones] = [h("span"), h("div"), h("div")];
  const learned = h("div", { class: "stack" });
  const everybody = linkButton("People here", address("people", "", { camera: name }), "person");

  /** @param {Camera} camera */
  function build(camera) {
    if (camera.size && site().has_boxes) editor = createZoneEditor(camera, camera.size);
    const frame = () =>
      h("div", { class: "card" }, h("div", { class: "stage" }, cameraFrame(camera)));
    fill(view, editor?.view ?? frame());
    fill(zones, editor?.list ?? card("Zones", null, h("p", {}, NO_ZONES)));
  }

  return {
    head: h("div", {}, backLink("Cameras", address("cameras")), heading(name, subtitle, everybody)),
    body: h("div", { class: "camera" }, view, h("div", { class: "stack" }, zones, learned)),
    shortcuts: [{ key: "z", does: "Draw a zone", run: () => editor?.begin() }],
    async load({ signal }) {
      const found = await api.cameras(signal);
      const camera = found.cameras.find((own) => own.name === name);
      if (!camera) throw new ApiError(404, "This site has no camera of that name");
      if (!view.hasChildNodes()) build(camera);
      editor?.show(camera.zones);
      subtitle.textContent = describeCamera(camera);
      fill(learned, ...findingCards(found, name));
    },
  };
}
