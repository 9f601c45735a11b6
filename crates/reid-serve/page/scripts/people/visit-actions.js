// What can be done with the visit that the player shows.

import { address } from "../shared/address.js";
import { apiUrl } from "../shared/api.js";
import { button } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { download } from "../shared/download.js";
import { site } from "../shared/site.js";
import { toastError } from "../shared/toast.js";
import { saveAndFollow } from "./following.js";

/** @import { Change, Person, Visit } from "../shared/types.js" */
/** @import { Player } from "./player.js" */

/** @param {Player} player */
export function visitActions(player) {
  /** @type {Visit | undefined} */
  let visit;
  /** @type {Person | undefined} */
  let person;
  let isSaving = false;

  /** @param {(visit: Visit) => Change} change */
  const saving = (change) => async () => {
    // The second click of a double click would hit the visit that is selected next.
    if (!visit || !person || isSaving) return;
    isSaving = true;
    player.pause();
    await saveAndFollow(person, change(visit)).catch(toastError);
    isSaving = false;
  };
  const split = button(
    "Split here",
    saving(({ id }) => ({ kind: "split", visit: id, time: player.frameTime() })),
    { icon: "split" },
  );
  const detach = button(
    "Somebody else",
    saving(({ id }) => ({ kind: "detach", visit: id })),
    { icon: "person" },
  );
  const deny = button(
    "Nobody",
    saving(({ id }) => ({ kind: "not_a_person_visit", visit: id })),
    { icon: "nobody" },
  );
  const search = button("Search", searchFromHere, { icon: "search", kind: "quiet" });
  const clip = button("Clip", downloadClip, { icon: "download", kind: "quiet" });
  split.title = "From this frame on, the visit shows somebody else";
  detach.title = "The whole visit shows somebody else";
  deny.title = "This visit is not a person";
  search.title = "Search for whoever is in this frame";

  function searchFromHere() {
    if (!visit) return;
    player.pause();
    const box = player.box()?.map(Math.round).join(",");
    const frame = { frame: visit.camera, time: player.time().toFixed(3), box };
    location.assign(address("search", "", player.hasVideo() ? frame : { visit: visit.id }));
  }

  function downloadClip() {
    if (visit) download(apiUrl("clip", { visit: visit.id }), clip);
  }

  const label = h("span", { id: "this-visit" }, "This visit");
  return {
    element: h(
      "div",
      { class: "visit-actions", role: "group", "aria-labelledby": label.id },
      label,
      h("div", { class: "actions" }, split, detach, deny),
      h("div", { class: "actions" }, search, clip),
    ),
    /**
     * @param {Visit} selected
     * @param {Person} owner
     */
    show(selected, owner) {
      [visit, person] = [selected, owner];
      split.hidden = !selected.span;
      // With a single visit, these two would speak of the whole person.
      detach.disabled = deny.disabled = owner.visit_count === 1;
      search.hidden = !site().can_search;
      clip.hidden = !site().has_videos;
    },
    showTime() {
      split.disabled = !visit?.span || player.frameTime() <= visit.span.start;
    },
  };
}
