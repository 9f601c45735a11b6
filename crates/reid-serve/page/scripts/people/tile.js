import { h } from "../shared/dom.js";
import { crop } from "../shared/pictures.js";
import { moment } from "../shared/time.js";
import { counted, duration, nameOf } from "../shared/words.js";

/** @import { Person } from "../shared/types.js" */

/**
 * The content of a person's tile.
 * @param {Person} person
 */
export function personTile(person) {
  const { key, group, span, seconds_seen, visit_count } = person;
  return [
    crop(key),
    h("strong", { title: nameOf(person) }, nameOf(person)),
    span && h("small", {}, moment(span.start)),
    h("small", {}, seconds_seen ? `seen ${duration(seconds_seen)}` : counted(visit_count, "visit")),
    group && h("span", { class: "tag" }, group),
  ];
}
