// A person's visits in pictures, in order of time.

import { button } from "../shared/controls.js";
import { fillList, h } from "../shared/dom.js";
import { card } from "../shared/layout.js";
import { crop } from "../shared/pictures.js";
import { moment } from "../shared/time.js";
import { dotted, duration, number } from "../shared/words.js";

/** @import { Visit } from "../shared/types.js" */

/** Staff can have thousands of visits, so only so many around the selected one are shown. */
const WINDOW = 120;

/** @param {(visit: Visit) => void} onSelect */
export function createVisitList(onSelect) {
  /** @type {Visit[]} */
  let visits = [];
  let selectedId = "";
  let [first, end] = [0, WINDOW];
  const count = h("p");
  const tiles = h("div", { class: "tiles" });
  const earlier = button("Earlier visits", () => widen(WINDOW, 0), { kind: "quiet" });
  const later = button("Later visits", () => widen(0, WINDOW), { kind: "quiet" });
  const scroller = h("div", { class: "scroller" }, earlier, tiles, later);
  const element = card("Visits", count, scroller);
  element.classList.add("visits");

  /** @type {(back: number, on: number) => void} */
  function widen(back, on) {
    [first, end] = [Math.max(0, first - back), end + on];
    draw();
  }

  function draw() {
    fillList(tiles, visits.slice(first, end), tile);
    for (const own of tiles.children) own.ariaPressed = String(own.id === `visit-${selectedId}`);
    earlier.hidden = first === 0;
    later.hidden = end >= visits.length;
  }

  /** @param {Visit} visit */
  function tile({ id, camera, track, span }) {
    const onclick = () => visits.filter((own) => own.id === id).forEach(onSelect);
    const title = dotted(camera, `track ${track}`, span && duration(span.end - span.start));
    return h(
      "button",
      { type: "button", class: "tile", id: `visit-${id}`, title, onclick },
      crop(id),
      h("strong", {}, camera),
      h("small", {}, span ? moment(span.start) : `track ${track}`),
    );
  }

  /** Scrolls the list alone, where `scrollIntoView` would move the video out of sight. */
  function revealSelected() {
    const selected = tiles.querySelector("[aria-pressed=true]")?.getBoundingClientRect();
    const { top, bottom } = scroller.getBoundingClientRect();
    if (selected && (selected.top < top || selected.bottom > bottom)) {
      scroller.scrollBy(0, selected.top - top - selected.height / 2);
    }
  }

  return {
    element,
    /**
     * @param {Visit[]} all
     * @param {Visit} selected
     */
    show(all, selected) {
      const index = all.indexOf(selected);
      if (index < first || index >= end) {
        first = Math.max(0, index - WINDOW / 2);
        end = first + WINDOW;
      }
      if (selected.id !== selectedId) requestAnimationFrame(revealSelected);
      [visits, selectedId] = [all, selected.id];
      count.textContent = number(all.length);
      draw();
    },
  };
}
