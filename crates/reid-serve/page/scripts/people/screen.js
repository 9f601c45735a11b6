// People: everybody in pictures, a page at a time.

import { address, amended, personAddress } from "../shared/address.js";
import { api } from "../shared/api.js";
import { button, linkButton } from "../shared/controls.js";
import { fill, fillList, h } from "../shared/dom.js";
import { anyOf, cameraFilter, filterBar, selectFilter, textFilter } from "../shared/filters.js";
import { emptyState, heading, notice } from "../shared/layout.js";
import { chosenPeriod, periodFilter } from "../shared/period.js";
import { site } from "../shared/site.js";
import { counted, countRange, dotted, number, people } from "../shared/words.js";
import { personTile } from "./tile.js";

/** @import { Choice } from "../shared/controls.js" */
/** @import { Screen } from "../shared/screen.js" */

const PAGE_SIZE = 48;

/** @type {Choice[]} */
const ORDERS = [
  ["", "First seen"],
  ["latest", "Last seen"],
  ["longest", "Longest in view"],
  ["name", "Name"],
];

/** @returns {Screen} */
export function peopleScreen() {
  let page = 1;
  const subtitle = h("span");
  const finder = textFilter("text", "Find", "Name or number");
  const filters = filterBar(
    finder,
    cameraFilter(),
    selectFilter("group", "Group", () => anyOf(site().groups, "All groups")),
    periodFilter(),
    selectFilter("order", "Order", () => ORDERS),
  );
  const notices = h("div", { class: "notices" });
  const tiles = h("ul", { class: "tiles", "aria-label": "People" });
  const nobody = h("div");
  const position = h("p", { role: "status" });
  const previous = button("Previous", () => turn(-1));
  const next = button("Next", () => turn(1));
  const pager = h("nav", { class: "pager", "aria-label": "Pages" }, previous, position, next);

  /** @param {1 | -1} step */
  function turn(step) {
    if ((step > 0 ? next : previous).disabled) return;
    location.assign(amended({ page: page + step }));
    scrollTo(0, 0);
  }

  return {
    head: h("div", {}, heading("People", subtitle), filters.element),
    body: h("div", { class: "stack" }, notices, tiles, nobody, pager),
    shortcuts: [
      { key: "/", does: "Find somebody", run: finder.focus },
      { key: "ArrowLeft", does: "Previous page", run: () => turn(-1) },
      { key: "ArrowRight", does: "Next page", run: () => turn(1) },
    ],
    async load({ query, signal }) {
      filters.show(query);
      page = Math.max(1, Number.parseInt(query.page ?? "") || 1);
      const { text, camera, group, order } = query;
      const offset = (page - 1) * PAGE_SIZE;
      const filter = { text, camera, group, order, ...chosenPeriod(query) };
      const found = await api.people({ ...filter, offset, limit: PAGE_SIZE }, signal);

      const pageCount = Math.max(1, Math.ceil(found.total / PAGE_SIZE));
      if (page > pageCount) {
        location.replace(amended({ page: pageCount }));
        return;
      }
      subtitle.textContent = describeTotal(found.total);
      fillList(notices, site().notices, notice);
      fillList(tiles, found.people, (person) => {
        const link = { class: "tile", id: `person-${person.id}`, href: personAddress(person) };
        return h("li", {}, h("a", link, ...personTile(person)));
      });
      fill(nobody, found.total === 0 && nobodyState());
      const [first, last] = [offset + 1, offset + found.people.length].map(number);
      position.textContent = `${first} to ${last} of ${number(found.total)}`;
      pager.hidden = pageCount === 1;
      previous.disabled = page === 1;
      next.disabled = page === pageCount;
    },
  };
}

/** @param {number} total Those whom the filters let through */
function describeTotal(total) {
  const { person_count, visit_count } = site();
  if (total !== person_count) return `${number(total)} of ${people(person_count)}`;
  const range = countRange(site());
  return dotted(people(total) + (range ? `, perhaps ${range}` : ""), counted(visit_count, "visit"));
}

function nobodyState() {
  if (site().person_count === 0) {
    return emptyState("person", "Nobody yet", "People appear here as soon as they are linked.");
  }
  const clear = linkButton("Clear the filters", address("people"));
  return emptyState("search", "Nobody matches", "Try another name, camera or time.", clear);
}
