// The parts that all screens are made of.

import { h } from "./dom.js";
import { icon } from "./icons.js";

/** @import { Child } from "./dom.js" */
/** @import { IconName } from "./icons.js" */

/**
 * @param {Child} title
 * @param {Child} subtitle
 * @param {...Child} actions
 */
export function heading(title, subtitle, ...actions) {
  return h(
    "div",
    { class: "heading" },
    h("div", { class: "titles" }, h("h1", {}, title), h("p", {}, subtitle)),
    h("div", { class: "actions" }, ...actions),
  );
}

/**
 * @param {string} label
 * @param {string} href
 */
export function backLink(label, href) {
  return h("a", { class: "back", href }, icon("back"), label);
}

/**
 * @param {string} title
 * @param {Child} aside Beside the title
 * @param {...Child} content
 */
export function card(title, aside, ...content) {
  const header = h("header", {}, h("h2", {}, title), aside);
  return h("section", { class: "card", "aria-label": title }, header, ...content);
}

/**
 * Says why there is nothing to show, and what to do.
 * @param {IconName} name
 * @param {string} title
 * @param {string} text
 * @param {Child} [action]
 */
export function emptyState(name, title, text, action) {
  return h("div", { class: "empty" }, icon(name), h("h2", {}, title), h("p", {}, text), action);
}

/** @param {string} text */
export function busyState(text) {
  return h("div", { class: "busy", role: "status" }, h("span", { class: "spinner" }), text);
}

/**
 * @param {string} text
 * @param {Child} [action]
 */
export function notice(text, action) {
  return h("div", { class: "notice" }, icon("info"), h("p", {}, text), action);
}

/**
 * A table of figures. The first column names the row.
 * @param {string[]} columns
 * @param {Child[][]} rows
 */
export function table(columns, rows) {
  /** @param {Child[]} cells */
  const row = ([name, ...figures]) =>
    h("tr", {}, h("th", { scope: "row" }, name), ...figures.map((cell) => h("td", {}, cell)));
  return h(
    "table",
    {},
    h("thead", {}, h("tr", {}, ...columns.map((name) => h("th", { scope: "col" }, name)))),
    h("tbody", {}, ...rows.map(row)),
  );
}
