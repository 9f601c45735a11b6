// Plays the server's short segments of a recording as one video, in the site's time.

import { fill, h } from "../shared/dom.js";

/** @import { Segment } from "../shared/types.js" */

/** A seek to the very start of a frame may land on the one before. */
const NUDGE_SECONDS = 0.002;

/**
 * @param {object} listeners
 * @param {() => void} listeners.onChange The picture has changed, or is being waited for
 * @param {() => void} listeners.onFailure
 */
export function createReel({ onChange, onFailure }) {
  const element = h("div", { class: "reel" });
  /** @type {Map<string, HTMLVideoElement>} */
  const videos = new Map();
  /** @type {{segments: Segment[], index: number, start: number, video: HTMLVideoElement} | undefined} */
  let shown;
  /** @type {{segments: Segment[], time: number} | undefined} */
  let wanted;
  let isSeeking = false;
  let isPlaying = false;

  /** @param {Segment} segment */
  function videoOf({ url }) {
    const video = videos.get(url) ?? h("video", { src: url, preload: "auto", playsinline: true });
    video.muted = true;
    videos.set(url, video);
    return video;
  }

  /** @param {(url: string) => boolean} isKept */
  function release(isKept) {
    for (const [url, video] of videos) {
      if (isKept(url)) continue;
      videos.delete(url);
      video.removeAttribute("src");
      video.load();
    }
  }

  /** The server makes segments on demand, so of many seeks only the latest is followed. */
  async function settle() {
    if (isSeeking) return;
    isSeeking = true;
    while (wanted) {
      const own = wanted;
      const hasFailed = await load(own).then(
        () => false,
        () => true,
      );
      if (wanted !== own) continue;
      wanted = undefined;
      if (hasFailed) {
        clear();
        onFailure();
      }
    }
    isSeeking = false;
    run();
    onChange();
  }

  /** @param {{segments: Segment[], time: number}} place */
  async function load({ segments, time }) {
    const latest = segments.findLastIndex(({ start }) => start <= time + NUDGE_SECONDS);
    const index = Math.max(0, latest);
    const segment = segments[index];
    if (!segment) return;
    const video = videoOf(segment);
    if (video.readyState < video.HAVE_CURRENT_DATA && !video.seeking) {
      await happening(video, "loadeddata");
    }
    video.currentTime = Math.max(0, time - segment.start) + NUDGE_SECONDS;
    await happening(video, "seeked");
    if (video !== shown?.video) fill(element, video);
    shown = { segments, index, start: segment.start, video };
    release((url) => url === segment.url || url === segments[index + 1]?.url);
  }

  function run() {
    if (!shown) return;
    if (!isPlaying || wanted) {
      shown.video.pause();
      return;
    }
    // It is refused if a pause comes first, which is as it should be.
    if (!shown.video.ended) shown.video.play().catch(() => {});
    const next = shown.segments[shown.index + 1];
    if (next) videoOf(next);
  }

  /**
   * @param {Segment[]} segments
   * @param {number} time
   */
  function seek(segments, time) {
    wanted = { segments, time };
    run();
    settle();
  }

  function clear() {
    wanted = shown = undefined;
    release(() => false);
    fill(element);
  }

  return {
    element,
    seek,
    clear,
    isWaiting: () => wanted !== undefined,
    /** @param {boolean} shouldPlay */
    setPlaying(shouldPlay) {
      isPlaying = shouldPlay;
      run();
    },
    /** The time that is shown or waited for. Past the last segment it is infinite. */
    advance() {
      if (wanted || !shown) return wanted?.time;
      if (!shown.video.ended) return shown.start + shown.video.currentTime;
      const next = shown.segments[shown.index + 1];
      if (next) seek(shown.segments, next.start);
      return next?.start ?? Infinity;
    },
  };
}

/**
 * @param {HTMLVideoElement} video
 * @param {"loadeddata" | "seeked"} name
 */
async function happening(video, name) {
  const listening = new AbortController();
  await new Promise((resolve, reject) => {
    if (video.error) reject(video.error);
    video.addEventListener(name, resolve, listening);
    video.addEventListener("error", reject, listening);
    video.addEventListener("emptied", reject, listening);
  }).finally(() => listening.abort());
}
