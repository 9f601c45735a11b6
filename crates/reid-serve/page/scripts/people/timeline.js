// A journey as bars over time, with a lane for each camera. It shows one stay at a time, since
// the visits of several days would be too thin to see. The list of visits serves the keyboard.

import { field, setChoices } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { clamp } from "../shared/pictures.js";
import { clock, period } from "../shared/time.js";

/** @import { Span, Visit } from "../shared/types.js" */
/** @typedef {Visit & {span: Span}} TimedVisit */
/** @typedef {Span & {visits: TimedVisit[]}} Stay */

const ABSENCE_SECONDS = 3600;
const TICK_SHARES = [0, 0.25, 0.5, 0.75, 1];

/** @param {(visit: Visit, time: number) => void} onPick */
export function createTimeline(onPick) {
  /** @type {Stay[]} */
  let stays = [];
  /** @type {Stay | undefined} */
  let stay;
  const select = h("select", { onchange: pickStay });
  const chooser = field("Stay", select);
  const lanes = h("div", { class: "lanes", role: "img" });
  const element = h("div", { class: "timeline" }, chooser, lanes);

  function pickStay() {
    const visit = stays[select.selectedIndex]?.visits[0];
    if (visit) onPick(visit, visit.span.start);
  }

  return {
    element,
    /**
     * @param {Visit[]} visits
     * @param {Visit} selected
     */
    show(visits, selected) {
      stays = staysOf(visits);
      const index = stays.findIndex((own) => own.visits.some(({ id }) => id === selected.id));
      stay = stays[index];
      element.hidden = !stay;
      if (!stay) return;
      const choices = stays.map((own, place) => choice(place, own));
      setChoices(select, choices, String(index));
      chooser.hidden = stays.length === 1;
      lanes.ariaLabel = `Timeline, ${period(stay)}`;
      fill(lanes, ...drawLanes(stay, selected, onPick), h("span"), drawAxis(stay));
    },
    /** @param {number} time */
    showTime(time) {
      if (stay) lanes.style.setProperty("--now", share(stay, time));
    },
  };
}

/** @type {(index: number, stay: Stay) => [string, string]} */
function choice(index, stay) {
  return [String(index), period(stay)];
}

/** @param {Visit[]} visits In order of time */
function staysOf(visits) {
  /** @type {Stay[]} */
  const stays = [];
  for (const visit of /** @type {TimedVisit[]} */ (visits.filter(({ span }) => span))) {
    const last = stays.at(-1);
    if (last && visit.span.start - last.end < ABSENCE_SECONDS) {
      last.visits.push(visit);
      last.end = Math.max(last.end, visit.span.end);
    } else {
      stays.push({ ...visit.span, visits: [visit] });
    }
  }
  return stays;
}

/**
 * @param {Stay} stay
 * @param {Visit} selected
 * @param {(visit: Visit, time: number) => void} onPick
 */
function drawLanes(stay, selected, onPick) {
  const cameras = new Set(stay.visits.map(({ camera }) => camera));
  return [...cameras].sort().flatMap((camera) => {
    const visits = stay.visits.filter((own) => own.camera === camera);
    const bars = visits.map(({ id, span }) => {
      const bar = h("span", { class: id === selected.id && "selected", title: period(span) });
      bar.style.left = share(stay, span.start);
      bar.style.width = share(stay, stay.start + span.end - span.start);
      return bar;
    });

    /** @param {MouseEvent} event */
    function onclick(event) {
      const { left, width } = lane.getBoundingClientRect();
      const time = stay.start + ((event.clientX - left) / width) * (stay.end - stay.start);
      /** @param {TimedVisit} visit */
      const gap = ({ span }) => Math.max(0, span.start - time, time - span.end);
      const visit = visits.reduce((best, own) => (gap(own) < gap(best) ? own : best));
      onPick(visit, gap(visit) > 0 ? visit.span.start : time);
    }

    const lane = h("div", { class: "lane", onclick }, ...bars);
    return [h("span", { title: camera }, camera), lane];
  });
}

/** @param {Span} span */
function drawAxis({ start, end }) {
  const times = TICK_SHARES.map((own) => clock(start + own * (end - start)));
  const ticks = times.map((text, index) => h("span", {}, text !== times[index - 1] && text));
  return h("div", { class: "axis" }, ...ticks);
}

/**
 * How far into the span a time is, for CSS.
 * @param {Span} span
 * @param {number} time
 */
function share({ start, end }, time) {
  return `${100 * clamp((time - start) / (end - start) || 0, 0, 1)}%`;
}
