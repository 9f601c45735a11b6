// A short message at the foot of the window.

import { messageOf } from "./api.js";
import { button, iconButton } from "./controls.js";
import { fill, h } from "./dom.js";

const SHOWN_MS = 8000;

export const toasts = h("div", { class: "toasts", role: "status" });
let timer = 0;

/**
 * @param {string} text
 * @param {{label: string, run(): unknown}} [action]
 */
export function toast(text, action) {
  show("toast", text, action && button(action.label, action.run));
  timer = setTimeout(dismiss, SHOWN_MS);
}

/**
 * It stays until it is dismissed or replaced.
 * @param {unknown} error
 */
export function toastError(error) {
  show("toast failed", messageOf(error));
}

/**
 * @param {string} kind
 * @param {string} text
 * @param {HTMLElement} [action]
 */
function show(kind, text, action) {
  clearTimeout(timer);
  const close = iconButton("close", "Dismiss", dismiss);
  fill(toasts, h("div", { class: kind }, h("span", {}, text), action, close));
}

function dismiss() {
  fill(toasts);
}
