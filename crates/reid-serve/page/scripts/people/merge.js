// Asks whom else somebody is: one of their look-alikes, or anybody by name or number.

import { api, messageOf } from "../shared/api.js";
import { field, whenSettled } from "../shared/controls.js";
import { openDialog } from "../shared/dialog.js";
import { fill, h } from "../shared/dom.js";
import { busyState } from "../shared/layout.js";
import { crop } from "../shared/pictures.js";
import { site } from "../shared/site.js";
import { nameOf } from "../shared/words.js";
import { personTile } from "./tile.js";

/** @import { Person } from "../shared/types.js" */

const MOST_OFFERED = 12;
/** Most of the best hits are the person's own visits. */
const HITS_ASKED = 200;

/**
 * @param {Person} person
 * @param {(other: Person) => Promise<unknown>} merge
 */
export function askForMatch(person, merge) {
  /** @type {Person | undefined} */
  let chosen;
  let loading = new AbortController();
  const input = h("input", { type: "search", placeholder: "Name or number" });
  const offers = h("fieldset", { class: "offers" });

  async function showOffers() {
    loading.abort();
    loading = new AbortController();
    const { signal } = loading;
    const text = input.value.trim();
    chosen = undefined;
    fill(offers, busyState("Looking"));
    try {
      const { title, found } = await candidates(person, text, signal);
      const others = found.filter(({ id }) => id !== person.id).slice(0, MOST_OFFERED);
      const legend = h("legend", {}, others.length > 0 ? title : "Nobody else was found");
      fill(offers, legend, h("div", { class: "tiles" }, ...others.map(offer)));
    } catch (error) {
      if (!signal.aborted) fill(offers, h("p", { class: "problem" }, messageOf(error)));
    }
  }

  /** @param {Person} other */
  function offer(other) {
    const radio = h("input", { type: "radio", name: "other", onchange: () => (chosen = other) });
    return h("label", { class: "tile" }, radio, ...personTile(other));
  }

  async function run() {
    if (!chosen) throw new Error("Choose whom to merge them with");
    await merge(chosen);
  }

  input.addEventListener("input", whenSettled(showOffers, input));
  const finder = field("Find", input, "All visits of both become one person's.");
  const dialog = openDialog({
    title: `Who else is ${nameOf(person)}?`,
    content: [h("div", { class: "beside" }, crop(person.key), finder), offers],
    submit: { label: "Merge", run },
    isWide: true,
  });
  dialog.addEventListener("close", () => loading.abort());
  showOffers();
}

/**
 * @param {Person} person
 * @param {string} text
 * @param {AbortSignal} signal
 */
async function candidates(person, text, signal) {
  if (!text && site().can_search) {
    // Somebody without a picture cannot be sought, but can still be merged.
    const { hits } = await api
      .search({ visit: person.key, limit: HITS_ASKED }, signal)
      .catch(() => ({ hits: [] }));
    const found = [...new Map(hits.map((hit) => [hit.person.id, hit.person])).values()];
    if (found.some(({ id }) => id !== person.id)) return { title: "Most alike first", found };
  }
  const page = await api.people({ text, limit: MOST_OFFERED + 1 }, signal);
  return { title: text ? "Matches" : "First seen", found: page.people };
}
