// One person: their journey over the cameras, the video, and all that can be changed about them.

import { address, remember } from "../shared/address.js";
import { api, hasStatus } from "../shared/api.js";
import { fill, h } from "../shared/dom.js";
import { backLink, heading } from "../shared/layout.js";
import { crop } from "../shared/pictures.js";
import { period } from "../shared/time.js";
import { counted, dotted, duration, nameOf } from "../shared/words.js";
import { personActions } from "./person-actions.js";
import { createPlayer } from "./player.js";
import { createTimeline } from "./timeline.js";
import { visitActions } from "./visit-actions.js";
import { createVisitList } from "./visit-list.js";

/** @import { Screen } from "../shared/screen.js" */
/** @import { Journey, Visit } from "../shared/types.js" */

/** A visit with less than this left is not worth playing on into. */
const LEAST_REST_SECONDS = 0.3;

/**
 * @param {string} id
 * @returns {Screen}
 */
export function personScreen(id) {
  /** @type {Journey | undefined} */
  let journey;
  /** @type {Visit | undefined} */
  let selected;

  const [portrait, name, facts] = [h("div"), h("span"), h("span")];
  const actions = personActions(() => journey?.person);
  const timeline = createTimeline((visit, time) => select(visit, time, true));
  const list = createVisitList((visit) => select(visit));
  const player = createPlayer({ onTime, onRest, onEnd });
  const tools = visitActions(player);

  /**
   * @param {Visit} visit
   * @param {number} [time]
   * @param {boolean} [shouldPlay]
   */
  function select(visit, time, shouldPlay = player.isPlaying()) {
    selected = visit;
    remember({ visit: visit.id, time: time?.toFixed(2) });
    showSelection();
    player.open(visit, time, shouldPlay);
  }

  function showSelection() {
    if (!journey || !selected) return;
    timeline.show(journey.visits, selected);
    list.show(journey.visits, selected);
    tools.show(selected, journey.person);
  }

  /** @param {number} time */
  function onTime(time) {
    timeline.showTime(time);
    tools.showTime();
  }

  /** @param {number} time */
  function onRest(time) {
    remember({ time: time.toFixed(2) });
  }

  /**
   * The video follows the person into their next visit.
   * @param {number} time
   */
  function onEnd(time) {
    const next = journey?.visits.find(
      (visit) => visit !== selected && visit.span && visit.span.end > time + LEAST_REST_SECONDS,
    );
    if (next) select(next, time, true);
  }

  /** @param {1 | -1} step */
  function selectNeighbor(step) {
    const neighbor = selected && journey?.visits[journey.visits.indexOf(selected) + step];
    if (neighbor) select(neighbor);
  }

  /**
   * A visit outlives a merge or a run of `link`, which a person's number may not. So a link to a
   * visit opens whoever has it now, and a person whose number has gone is found by their key.
   * @param {string | undefined} linked
   * @param {AbortSignal} signal
   */
  async function fetchJourney(linked, signal) {
    const byId = { person: id };
    const [first, second] = journey
      ? [byId, { visit: journey.person.key }]
      : [linked && { visit: linked }, byId];
    try {
      if (first) return await api.journey(first, signal);
    } catch (error) {
      if (!hasStatus(error, 404)) throw error;
    }
    return api.journey(second, signal);
  }

  return {
    head: backLink("People", address("people")),
    body: h(
      "div",
      { class: "person" },
      h("div", { class: "profile" }, portrait, heading(name, facts, ...actions.buttons)),
      h(
        "div",
        { class: "journey" },
        h("div", { class: "card" }, player.element, tools.element, timeline.element),
        list.element,
      ),
    ),
    shortcuts: [
      { key: " ", does: "Play or pause", run: player.toggle },
      { key: "ArrowLeft", does: "A second back", run: () => player.skip(-1) },
      { key: "ArrowRight", does: "A second on", run: () => player.skip(1) },
      { key: "j", does: "Next visit", run: () => selectNeighbor(1) },
      { key: "k", does: "Previous visit", run: () => selectNeighbor(-1) },
      ...actions.shortcuts,
    ],
    close: player.close,
    async load({ query, cause, signal }) {
      const found = await fetchJourney(query.visit, signal).catch((error) => {
        if (!signal.aborted) player.pause();
        throw error;
      });
      const { person, visits } = found;
      if (person.id !== id) {
        location.replace(address("people", person.id, journey ? {} : query));
        return;
      }
      if (person.key !== journey?.person.key) fill(portrait, crop(person.key));
      journey = found;
      fill(name, nameOf(person), " ", person.group && h("span", { class: "tag" }, person.group));
      facts.textContent = describe(found);

      const before = selected;
      const time = before && cause !== "address" ? player.time() : Number(query.time ?? NaN);
      const visit =
        visits.find((own) => own.id === query.visit) ??
        (before && nearest(visits, before.camera, time)) ??
        visits.find((own) => own.id === person.key) ??
        visits[0];
      if (visit && cause !== "address" && JSON.stringify(visit) === JSON.stringify(before)) {
        selected = visit;
        showSelection();
      } else if (visit) {
        select(visit, Number.isFinite(time) ? time : undefined);
      }
    },
  };
}

/** @param {Journey} journey */
function describe({ person }) {
  return dotted(
    person.name && person.name !== person.id && `Person ${person.id}`,
    person.span && period(person.span, { withYear: true }),
    person.seconds_seen > 0 && `seen ${duration(person.seconds_seen)}`,
    `${counted(person.visit_count, "visit")} in ${counted(person.cameras.length, "camera")}`,
  );
}

/**
 * What is left of the selection once its visit has been split or taken away.
 * @param {Visit[]} visits
 * @param {string} camera
 * @param {number} time
 */
function nearest(visits, camera, time) {
  /** @param {Visit} visit */
  const gap = ({ span }) => (span ? Math.max(0, span.start - time, time - span.end) : 0);
  return visits.filter((own) => own.camera === camera).sort((a, b) => gap(a) - gap(b))[0];
}
