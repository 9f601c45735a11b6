// Controls whose values live in the address.

import { amended } from "./address.js";
import { field, setChoices, whenSettled } from "./controls.js";
import { h } from "./dom.js";
import { site } from "./site.js";

/** @import { Parameters } from "./api.js" */
/** @import { Choice } from "./controls.js" */
/** @import { Query } from "./screen.js" */
/** @typedef {{element: HTMLElement, show(query: Query): void}} Filter */

/**
 * @param {...Filter} filters
 * @returns {Filter}
 */
export function filterBar(...filters) {
  const elements = filters.map(({ element }) => element);
  return {
    element: h("div", { class: "filters", role: "group", "aria-label": "Filters" }, ...elements),
    show: (query) => filters.forEach((filter) => filter.show(query)),
  };
}

/**
 * Goes to the first page of what is left.
 * @param {Parameters} changes
 */
export function applyFilter(changes) {
  location.assign(amended({ ...changes, page: null }));
}

/**
 * It is hidden while there is nothing to choose between.
 * @param {string} name
 * @param {string} label
 * @param {() => Choice[]} choices The default has the value ""
 * @returns {Filter}
 */
export function selectFilter(name, label, choices) {
  const select = h("select", { onchange: () => applyFilter({ [name]: select.value }) });
  const element = field(label, select);
  return {
    element,
    show(query) {
      setChoices(select, choices(), query[name] ?? "");
      element.hidden = select.options.length < 2;
    },
  };
}

/**
 * @param {string[]} names
 * @param {string} all The label for choosing none
 * @returns {Choice[]}
 */
export function anyOf(names, all) {
  return [["", all], ...names.map((name) => /** @type {Choice} */ ([name, name]))];
}

export function cameraFilter() {
  return selectFilter("camera", "Camera", () => anyOf(site().cameras, "All cameras"));
}

/**
 * @param {string} name
 * @param {string} label
 * @param {string} placeholder
 * @returns {Filter & {focus(): void}}
 */
export function textFilter(name, label, placeholder) {
  const input = h("input", { type: "search", placeholder, autocomplete: "off" });
  let applied = "";
  function apply() {
    const next = amended({ [name]: input.value.trim(), page: null });
    // Back leaves the search, and does not go through it letter by letter.
    if (applied) location.replace(next);
    else location.assign(next);
    applied = input.value.trim();
  }
  input.addEventListener("input", whenSettled(apply, input));
  return {
    element: field(label, input),
    focus: () => input.focus(),
    show(query) {
      const text = query[name] ?? "";
      if (text !== applied) input.value = applied = text;
    },
  };
}
