// Buttons and labelled fields.

import { fillList, h } from "./dom.js";
import { icon } from "./icons.js";

/** @import { IconName } from "./icons.js" */
/** @typedef {[value: string, label: string]} Choice */

/**
 * @param {string} label
 * @param {() => unknown} run
 * @param {{icon?: IconName, kind?: string, key?: string}} [options] `key` is its shortcut
 */
export function button(label, run, { icon: name, kind = "", key } = {}) {
  return h(
    "button",
    { type: "button", class: `button ${kind}`, onclick: () => run(), "aria-keyshortcuts": key },
    name && icon(name),
    h("span", {}, label),
    key && h("kbd", { "aria-hidden": "true" }, key),
  );
}

/**
 * @param {IconName} name
 * @param {string} label
 * @param {() => unknown} run
 */
export function iconButton(name, label, run) {
  const attributes = { type: "button", class: "button quiet square", title: label };
  return h("button", { ...attributes, "aria-label": label, onclick: () => run() }, icon(name));
}

/**
 * @param {string} label
 * @param {string} href
 * @param {IconName} [name]
 */
export function linkButton(label, href, name) {
  return h("a", { class: "button", href }, name && icon(name), label);
}

let fieldCount = 0;

/**
 * @param {string} label
 * @param {HTMLElement} control
 * @param {string} [hint]
 */
export function field(label, control, hint) {
  control.id = `field-${++fieldCount}`;
  const help = hint && h("small", { id: `${control.id}-hint` }, hint);
  if (help) control.setAttribute("aria-describedby", help.id);
  return h("div", { class: "field" }, h("label", { for: control.id }, label), control, help);
}

/**
 * @param {HTMLSelectElement} select
 * @param {Choice[]} choices
 * @param {string} chosen It is added if it is none of them, as in an old address
 */
export function setChoices(select, choices, chosen) {
  /** @type {Choice[]} */
  const all = choices.some(([value]) => value === chosen)
    ? choices
    : [...choices, [chosen, chosen]];
  fillList(select, all, ([value, label]) => h("option", { value }, label));
  if (select.value !== chosen) select.value = chosen;
}

/**
 * Runs a task once the calls have paused, as when somebody stops typing.
 * @param {() => unknown} task
 * @param {HTMLElement} control The task is dropped if this has left the screen by then
 */
export function whenSettled(task, control) {
  let timer = 0;
  return () => {
    clearTimeout(timer);
    timer = setTimeout(() => control.isConnected && task(), 250);
  };
}
