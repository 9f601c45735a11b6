// Search: find somebody by a picture, and improve the ranking with marks.

import { amended } from "../shared/address.js";
import { api, messageOf } from "../shared/api.js";
import { button, linkButton } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { cameraFilter, filterBar } from "../shared/filters.js";
import { busyState, emptyState, heading, notice } from "../shared/layout.js";
import { chosenPeriod, periodFilter } from "../shared/period.js";
import { site } from "../shared/site.js";
import { createHitList } from "./hits.js";
import { acceptPictures } from "./pictures.js";
import { createSoughtPanel } from "./sought.js";

/** @import { Query, Screen } from "../shared/screen.js" */
/** @import { Sought } from "./sought.js" */

const SUBTITLE = "The nearest hit need not be the same person. Check the pictures.";

/** @returns {Screen} */
export function searchScreen() {
  if (!site().can_search) return unsearchableScreen();

  const closing = new AbortController();
  let searching = new AbortController();
  /** @type {{sought: Sought, query: Query} | null} */
  let latest = null;

  const filters = filterBar(cameraFilter(), periodFilter());
  const who = createSoughtPanel();
  const hits = createHitList();
  const state = h("div");
  const results = h("div", { class: "stack results" }, state, hits.element);
  const body = h("div", { class: "search" }, who.start, who.panel, results);
  acceptPictures(body, closing.signal);

  /**
   * @param {HTMLElement | null} message
   * @param {boolean} hasHits
   */
  function showState(message, hasHits) {
    fill(state, message);
    hits.element.hidden = !hasHits;
  }

  /** It has states of its own, so that the picture stays at hand while it runs or fails. */
  async function search() {
    searching.abort();
    searching = new AbortController();
    const { signal } = searching;
    if (!latest) {
      const text = "Drag over them in the picture, or give the box in numbers.";
      showState(emptyState("search", "Draw a box around the person", text), false);
      return;
    }
    const { sought, query } = latest;
    const { camera, like, unlike } = query;
    const parameters = { ...sought.parameters, camera, like, unlike, ...chosenPeriod(query) };
    showState(busyState(like || unlike ? "Learning from your marks" : "Searching"), false);
    try {
      const found = await api.search(parameters, signal, sought.file);
      hits.show(found.hits, query);
      showState(found.hits.length > 0 ? null : noHitsState(), found.hits.length > 0);
    } catch (error) {
      if (signal.aborted) return;
      const retry = button("Try again", search);
      showState(emptyState("info", "The search failed", messageOf(error), retry), false);
    }
  }

  return {
    head: heading("Search", SUBTITLE, filters.element),
    body,
    shortcuts: [{ key: "r", does: "Rank again", run: hits.rankAgain }],
    close() {
      closing.abort();
      searching.abort();
    },
    async load({ query, cause, signal }) {
      filters.show(query);
      if (cause !== "address") {
        // Searching anew at each change of a live site would take the marks away.
        const stale = notice("The site has changed since this search.", button("Update", search));
        if (!hits.element.hidden && !state.hasChildNodes()) showState(stale, true);
        return;
      }
      const sought = await who.show(query, signal);
      signal.throwIfAborted();
      latest = sought && { sought, query };
      results.hidden = who.panel.hidden;
      body.classList.toggle("boxless", !sought);
      search();
    },
  };
}

function noHitsState() {
  const everywhere = amended({ camera: null, last: null, since: null, before: null });
  const action = everywhere !== location.hash && linkButton("Clear the filters", everywhere);
  return emptyState("search", "No hits", "Nobody with a picture was seen there and then.", action);
}

/** @returns {Screen} */
function unsearchableScreen() {
  const text = site().has_pictures
    ? "It has no model to compare pictures with. Link it again to get one."
    : "No pictures were kept of its people. The other screens work without them.";
  const body = emptyState("picture", "This site cannot be searched", text);
  return { head: heading("Search", null), body, load: async () => {} };
}
