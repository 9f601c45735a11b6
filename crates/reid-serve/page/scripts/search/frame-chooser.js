// Chooses a paused frame from the recordings.

import { amended } from "../shared/address.js";
import { field, setChoices, whenSettled } from "../shared/controls.js";
import { h, setAttributes } from "../shared/dom.js";
import { clock, moment } from "../shared/time.js";
import { NOBODY } from "./pictures.js";

/** @import { Recording } from "../shared/types.js" */

/**
 * The address of a search in the middle of a recording.
 * @param {Recording} recording
 */
export function frameAddress({ camera, span }) {
  return amended({ ...NOBODY, frame: camera, time: Math.round((span.start + span.end) / 2) });
}

export function createFrameChooser() {
  /** @type {Recording[]} */
  let recordings = [];
  const select = h("select", { onchange: chooseRecording });
  const slider = h("input", { type: "range", step: "any", "aria-label": "Moment" });
  const readout = h("time");
  slider.addEventListener("input", showTime);
  slider.addEventListener("change", whenSettled(chooseTime, slider));

  function chooseRecording() {
    const recording = recordings.find(({ id }) => id === select.value);
    if (recording) location.replace(frameAddress(recording));
  }

  function chooseTime() {
    const time = slider.valueAsNumber.toFixed(2);
    location.replace(amended({ time, box: null, like: null, unlike: null }));
  }

  function showTime() {
    slider.ariaValueText = readout.textContent = clock(slider.valueAsNumber);
  }

  return {
    element: h(
      "div",
      { class: "frame-chooser" },
      h("div", { class: "player-controls" }, slider, readout),
      field("Recording", select),
    ),
    /**
     * @param {Recording[]} all
     * @param {string} camera
     * @param {number} time
     */
    show(all, camera, time) {
      recordings = all;
      const own = all.filter((recording) => recording.camera === camera);
      const current = own.findLast(({ span }) => span.start <= time) ?? own[0];
      if (!current) return;
      /** @type {(recording: Recording) => [string, string]} */
      const choice = (recording) => [
        recording.id,
        `${recording.camera}, from ${moment(recording.span.start)}`,
      ];
      setChoices(select, all.map(choice), current.id);
      // The very end of a recording has no frame.
      const { start, end } = current.span;
      setAttributes(slider, { min: start, max: Math.max(start, end - 0.5) });
      slider.valueAsNumber = time;
      showTime();
    },
  };
}
