// Each view's address, such as `#/people/7?visit=a1`.

import { queryText } from "./api.js";

/** @import { Parameters } from "./api.js" */
/** @import { Query } from "./screen.js" */
/** @import { Person, Visit } from "./types.js" */

/** @returns {{section: string, item: string | undefined, query: Query}} */
export function currentAddress() {
  const [path = "", query] = location.hash.replace(/^#\/?/, "").split("?");
  const [section, item] = path.split("/").map(decoded);
  return {
    section: section || "overview",
    item: item || undefined,
    query: Object.fromEntries(new URLSearchParams(query)),
  };
}

/**
 * @param {string} section
 * @param {string} [item]
 * @param {Parameters} [query]
 */
export function address(section, item, query = {}) {
  return `#/${section}${item ? `/${encodeURIComponent(item)}` : ""}${queryText(query)}`;
}

/**
 * @param {Person} person
 * @param {Visit} [visit] The one to show first
 */
export function personAddress(person, visit) {
  return address("people", person.id, { visit: visit?.id });
}

/**
 * The current address with these parameters changed.
 * @param {Parameters} changes
 */
export function amended(changes) {
  const { section, item, query } = currentAddress();
  return address(section, item, { ...query, ...changes });
}

/**
 * Notes in the address what the screen already shows. Nothing loads, and Back skips it.
 * @param {Parameters} changes
 */
export function remember(changes) {
  history.replaceState(history.state, "", amended(changes));
}

/** @param {string} part */
function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}
