// The ranking, and the operator's marks on it.

import { amended, personAddress } from "../shared/address.js";
import { apiUrl } from "../shared/api.js";
import { button, iconButton } from "../shared/controls.js";
import { fillList, h } from "../shared/dom.js";
import { download } from "../shared/download.js";
import { crop } from "../shared/pictures.js";
import { site } from "../shared/site.js";
import { moment } from "../shared/time.js";
import { counted, dotted, nameOf } from "../shared/words.js";

/** @import { Query } from "../shared/screen.js" */
/** @import { Hit, Mark, VisitId } from "../shared/types.js" */

/**
 * The marks outlive the screen, so that the operator can watch a hit and come back.
 * @type {Map<VisitId, Mark>}
 */
const marks = new Map();
/** The search that they belong to. */
let markedSearch = "";

export function createHitList() {
  /** The marks that the ranking rests on. New ones wait, so that no hit moves under the pointer. */
  let ranked = "";
  let hitCount = 0;

  const summary = h("p", { role: "status" });
  const again = button("Rank again", rankAgain, { kind: "primary", key: "R" });
  const clips = button("Export liked clips", exportClips, { icon: "download" });
  const tiles = h("ol", { class: "tiles hits", "aria-label": "Hits, best first" });
  const toolbar = h(
    "div",
    { class: "toolbar" },
    summary,
    h("div", { class: "actions" }, clips, again),
  );

  /** @param {Mark} mark */
  function marked(mark) {
    return [...marks.keys()].filter((visit) => marks.get(visit) === mark).sort();
  }

  function parameters() {
    return { like: marked("like").join(","), unlike: marked("unlike").join(",") };
  }

  function rankAgain() {
    if (!again.disabled) location.assign(amended(parameters()));
  }

  function exportClips() {
    download(apiUrl("clips", { visits: parameters().like }), clips);
  }

  function showMarks() {
    for (const own of tiles.querySelectorAll("button")) {
      own.ariaPressed = String(marks.get(own.value) === own.name);
    }
    const [liked, unliked] = [marked("like").length, marked("unlike").length];
    again.disabled = JSON.stringify(parameters()) === ranked;
    clips.disabled = liked === 0;
    clips.hidden = !site().has_videos;
    summary.textContent = dotted(
      counted(hitCount, "hit"),
      marks.size > 0 ? `${liked} like, ${unliked} unlike` : "mark those that you are sure of",
    );
  }

  /**
   * @param {VisitId} visit
   * @param {Mark} mark
   */
  function markButton(visit, mark) {
    const isLike = mark === "like";
    const own = iconButton(isLike ? "check" : "close", isLike ? "Like" : "Unlike", () => {
      if (marks.get(visit) === mark) marks.delete(visit);
      else marks.set(visit, mark);
      showMarks();
    });
    return Object.assign(own, { id: `${mark}-${visit}`, name: mark, value: visit });
  }

  /** @param {Hit} hit */
  function tile({ visit, person }) {
    return h(
      "li",
      { class: "tile" },
      h(
        "a",
        { href: personAddress(person, visit) },
        crop(visit.id),
        h("strong", { title: nameOf(person) }, nameOf(person)),
        h("small", {}, visit.camera),
        visit.span && h("small", {}, moment(visit.span.start)),
      ),
      h("div", { class: "marks" }, markButton(visit.id, "like"), markButton(visit.id, "unlike")),
    );
  }

  return {
    element: h("div", { class: "stack" }, toolbar, tiles),
    rankAgain,
    /**
     * @param {Hit[]} hits
     * @param {Query} query Its marks are those of this ranking
     */
    show(hits, query) {
      const { picture, frame, time, visit, box, like = "", unlike = "" } = query;
      ranked = JSON.stringify({ like, unlike });
      const search = JSON.stringify([picture, frame, time, visit, box, ranked]);
      if (search !== markedSearch) {
        markedSearch = search;
        marks.clear();
        for (const own of like.split(",").filter(Boolean)) marks.set(own, "like");
        for (const own of unlike.split(",").filter(Boolean)) marks.set(own, "unlike");
      }
      hitCount = hits.length;
      fillList(tiles, hits, tile);
      showMarks();
    },
  };
}
