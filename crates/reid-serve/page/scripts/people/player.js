// The video of one visit, with the person's box drawn over it.

import { api, messageOf } from "../shared/api.js";
import { iconButton } from "../shared/controls.js";
import { fill, h, setAttributes, svg } from "../shared/dom.js";
import { icon } from "../shared/icons.js";
import { busyState } from "../shared/layout.js";
import { clamp, crop, overlay, setSize } from "../shared/pictures.js";
import { clock, moment } from "../shared/time.js";
import { dotted } from "../shared/words.js";
import { createReel } from "./reel.js";

/** @import { Bounds, Playback, TimedBox, Visit } from "../shared/types.js" */
/** @typedef {ReturnType<typeof createPlayer>} Player */

/** Over a longer gap between two boxes, the person was not in sight. */
const LONGEST_GAP_SECONDS = 1;
/** A box stands still for as long as its frame may be shown. */
const FRAME_SECONDS = 0.15;

/**
 * @param {object} listeners
 * @param {(time: number) => void} listeners.onTime
 * @param {(time: number) => void} listeners.onRest The operator has stopped at this time
 * @param {(time: number) => void} listeners.onEnd The visit has been played to its end
 */
export function createPlayer({ onTime, onRest, onEnd }) {
  /** @type {Visit | undefined} */
  let visit;
  /** @type {Playback | undefined} */
  let playback;
  let opening = new AbortController();
  let [time, isPlaying, animation] = [0, false, 0];

  const reel = createReel({
    onChange: draw,
    onFailure: () => showProblem("This part of the video could not be played."),
  });
  const outline = svg("rect", { class: "box" });
  const layer = overlay();
  layer.append(outline);
  const [caption, problem] = [h("p", { class: "caption" }), h("div", { class: "no-video" })];
  const waiting = busyState("Preparing the video");
  const play = iconButton("play", "Play", toggle);
  const slider = h("input", {
    type: "range",
    step: "any",
    "aria-label": "Moment of the visit",
    oninput: () => seek(slider.valueAsNumber),
    onchange: () => onRest(time),
  });
  const readout = h("time");
  const stage = h("div", { class: "stage" }, reel.element, layer, problem, caption, waiting);
  const controls = h("div", { class: "player-controls" }, play, slider, readout);
  stage.addEventListener("click", toggle);

  const hasVideo = () => Boolean(playback?.segments.length);
  const box = () => (playback ? boxAt(playback.boxes, time) : undefined);

  /** When the frame that is shown began, as far as the boxes tell. */
  function frameTime() {
    const latest = playback?.boxes.findLast((own) => own.time <= time);
    return latest && time - latest.time < FRAME_SECONDS ? latest.time : time;
  }

  /**
   * @param {Visit} next
   * @param {number | undefined} at
   * @param {boolean} shouldPlay
   */
  async function open(next, at, shouldPlay) {
    opening.abort();
    opening = new AbortController();
    const { signal } = opening;
    [visit, playback] = [next, undefined];
    const { start, end } = next.span ?? { start: 0, end: 0 };
    setAttributes(slider, { min: start, max: end });
    controls.hidden = !next.span;
    time = clamp(at ?? start, start, end);
    fill(problem);
    setPlaying(shouldPlay);
    try {
      playback = await api.playback({ visit: next.id }, signal);
    } catch (error) {
      if (!signal.aborted) showProblem(messageOf(error));
      return;
    }
    if (!hasVideo()) {
      showProblem(messageOf(playback.problem ?? "There is no video of this visit"));
      return;
    }
    if (playback.size) setSize(layer, playback.size);
    seek(time);
    setPlaying(isPlaying);
  }

  /** @param {string} text */
  function showProblem(text) {
    playback = { boxes: [], segments: [], size: null, problem: text };
    reel.clear();
    fill(problem, visit && crop(visit.id), h("p", { role: "status" }, text));
    setPlaying(false);
  }

  /** @param {number} to */
  function seek(to) {
    if (!visit?.span) return;
    time = clamp(to, visit.span.start, visit.span.end);
    if (playback && hasVideo()) reel.seek(playback.segments, time);
    draw();
  }

  /** @param {boolean} shouldPlay */
  function setPlaying(shouldPlay) {
    isPlaying = shouldPlay;
    reel.setPlaying(shouldPlay && hasVideo());
    cancelAnimationFrame(animation);
    if (shouldPlay && hasVideo()) animation = requestAnimationFrame(tick);
    play.title = play.ariaLabel = shouldPlay ? "Pause" : "Play";
    play.disabled = playback !== undefined && !hasVideo();
    fill(play, icon(shouldPlay ? "pause" : "play"));
    draw();
  }

  /** Takes the time from the video, and tells whether any of the visit is left. */
  function follow() {
    const end = visit?.span?.end ?? 0;
    time = Math.min(reel.advance() ?? time, end);
    return time < end;
  }

  function tick() {
    if (follow() || reel.isWaiting()) {
      animation = requestAnimationFrame(tick);
      draw();
    } else {
      setPlaying(false);
      onEnd(time);
    }
  }

  function toggle() {
    if (play.disabled) return;
    if (isPlaying) {
      reel.setPlaying(false);
      if (hasVideo()) follow();
      onRest(time);
    } else if (visit?.span && time >= visit.span.end) {
      seek(visit.span.start);
    }
    setPlaying(!isPlaying);
  }

  function draw() {
    const isWaiting = !playback || reel.isWaiting();
    const bounds = isWaiting || !playback?.size ? undefined : box();
    const [x, y, width, height] = bounds ?? [0, 0, 0, 0];
    setAttributes(outline, { x, y, width, height });
    waiting.hidden = !isWaiting;
    caption.textContent = dotted(
      visit?.camera,
      hasVideo() && playback?.boxes.length === 0 && "no boxes were kept",
    );
    if (!visit?.span) return;
    slider.valueAsNumber = time;
    slider.ariaValueText = clock(time);
    readout.textContent = moment(time);
    onTime(time);
  }

  return {
    element: h("div", { class: "player" }, stage, controls),
    open,
    toggle,
    box,
    hasVideo,
    frameTime,
    time: () => time,
    isPlaying: () => isPlaying,
    pause() {
      if (isPlaying) toggle();
    },
    /** @param {number} seconds */
    skip: (seconds) => seek(time + seconds),
    close() {
      opening.abort();
      cancelAnimationFrame(animation);
      reel.clear();
    },
  };
}

/**
 * @param {TimedBox[]} boxes In order of time
 * @param {number} time
 * @returns {Bounds | undefined}
 */
function boxAt(boxes, time) {
  const index = boxes.findLastIndex((own) => own.time <= time);
  const [before, after] = [boxes[index], boxes[index + 1]];
  const gap = before && after ? after.time - before.time : Infinity;
  if (before && after && gap > FRAME_SECONDS && gap <= LONGEST_GAP_SECONDS) {
    const share = (time - before.time) / gap;
    /** @param {0 | 1 | 2 | 3} side */
    const between = (side) => (1 - share) * before.bounds[side] + share * after.bounds[side];
    return [between(0), between(1), between(2), between(3)];
  }
  return [before, after].find((own) => own && Math.abs(own.time - time) < FRAME_SECONDS)?.bounds;
}
