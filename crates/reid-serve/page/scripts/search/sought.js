// Who is sought: a picture from the operator, a paused frame, or a visit.

import { amended } from "../shared/address.js";
import { api, apiUrl, request } from "../shared/api.js";
import { button, linkButton } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { card, emptyState } from "../shared/layout.js";
import { crop } from "../shared/pictures.js";
import { site } from "../shared/site.js";
import { createBoxPicker } from "./box-picker.js";
import { createFrameChooser, frameAddress } from "./frame-chooser.js";
import { NOBODY, pictureOf, searchWith } from "./pictures.js";

/** @import { Parameters } from "../shared/api.js" */
/** @import { Query } from "../shared/screen.js" */
/** @import { Bounds, Recording } from "../shared/types.js" */
/** @typedef {{parameters: Parameters, file?: File}} Sought */

export function createSoughtPanel() {
  /** @type {Recording[] | undefined} */
  let recordings;
  const picker = createBoxPicker((box) => {
    location.replace(amended({ box: box.join(","), like: null, unlike: null }));
  });
  const chooser = createFrameChooser();
  const portrait = h("div", { class: "portrait" });
  const another = button("Start anew", () => location.assign(amended(NOBODY)), { kind: "quiet" });
  const panel = card("Who", another, portrait, picker.stage, chooser.element, picker.numbers);
  panel.classList.add("sought");
  const start = h("div", { class: "drop" });
  const files = h("input", { type: "file", accept: "image/*", hidden: true });
  files.addEventListener("change", () => {
    searchWith(files.files?.[0]);
    files.value = "";
  });

  /** @param {boolean} isLost Whether the address names a picture from before a reload */
  function showStart(isLost) {
    const recording = recordings?.[0];
    const actions = h(
      "div",
      { class: "actions" },
      button("Choose a picture", () => files.click(), { icon: "picture", kind: "primary" }),
      recording && linkButton("Use a frame of the video", frameAddress(recording), "camera"),
    );
    const text = isLost
      ? "Pictures are not kept when the page is loaded anew. Drop it here again."
      : "A crop of one person, or a screenshot to draw a box on. You can paste it, too.";
    fill(start, emptyState("picture", "Drop a picture here", text, actions), files);
  }

  /** @param {AbortSignal} signal */
  async function playableRecordings(signal) {
    if (!site().has_videos) return [];
    const { cameras } = await api.cameras(signal);
    return cameras.flatMap((camera) => camera.recordings.filter((own) => own.is_available));
  }

  return {
    panel,
    start,
    /**
     * Gives null while it is not yet clear who is meant.
     * @param {Query} query
     * @param {AbortSignal} signal
     * @returns {Promise<Sought | null>}
     */
    async show({ picture: token, frame, time, visit, box }, signal) {
      const picture = token ? pictureOf(token) : undefined;
      if (!picture && !visit) recordings ??= await playableRecordings(signal);
      panel.hidden = !(picture ?? frame ?? visit);
      start.hidden = !panel.hidden;
      portrait.hidden = !visit;
      picker.stage.hidden = picker.numbers.hidden = Boolean(visit);
      chooser.element.hidden = !frame;

      if (visit) {
        fill(portrait, crop(visit, "The person who is sought"));
        return { parameters: { visit } };
      }
      if (picture) {
        const [width, height] = await picker.show(picture.url, parseBox(box));
        // Nobody is wider than tall, so such a picture is a whole scene.
        return box || height > width ? { parameters: { box }, file: picture.file } : null;
      }
      if (frame) {
        chooser.show(recordings ?? [], frame, Number(time));
        const url = apiUrl("frame", { camera: frame, time });
        // A picture does not say why it failed to load, and a request does.
        await picker.show(url, parseBox(box)).catch(() => request(url, { signal }));
        return box ? { parameters: { frame, time, box } } : null;
      }
      showStart(Boolean(token));
      return null;
    },
  };
}

/** @param {string | undefined} text */
function parseBox(text) {
  const numbers = text?.split(",").map(Number);
  const isBox = numbers?.length === 4 && numbers.every(Number.isFinite);
  return isBox ? /** @type {Bounds} */ (numbers) : undefined;
}
