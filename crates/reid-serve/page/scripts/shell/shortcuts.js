// The keys that work on every screen, and the dialog that lists all keys.

import { address } from "../shared/address.js";
import { undo } from "../shared/changes.js";
import { openDialog } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { currentScreen } from "./router.js";
import { SECTIONS } from "./sections.js";

/** @import { Shortcut } from "../shared/screen.js" */

/** @type {Shortcut[]} */
const EVERYWHERE = [
  ...SECTIONS.map(({ name, label }, index) => ({
    key: String(index + 1),
    does: label,
    run: () => location.assign(address(name)),
  })),
  { key: "u", does: "Undo", run: undo },
  { key: "?", does: "These keys", run: showShortcuts },
];

/** @type {Record<string, string>} */
const KEY_CAPS = { " ": "Space", ArrowLeft: "←", ArrowRight: "→" };

/** @param {KeyboardEvent} event */
export function onKey(event) {
  const key = keyOf(event);
  if (!key || event.defaultPrevented) return;
  // A key that is held down must not answer questions that nobody has seen.
  if (event.repeat && !key.startsWith("Arrow")) return;
  if (document.querySelector("dialog[open]") || needsKey(event.target, key)) return;

  const shortcuts = [...(currentScreen()?.shortcuts ?? []), ...EVERYWHERE];
  const shortcut = shortcuts.find((own) => own.key === key);
  if (shortcut) {
    event.preventDefault();
    shortcut.run();
  }
}

/**
 * Keys with a modifier are the browser's, but for the usual one that undoes.
 * @param {KeyboardEvent} event
 */
function keyOf({ key, ctrlKey, metaKey, altKey, shiftKey }) {
  if (ctrlKey || metaKey || altKey) return key === "z" && !altKey && !shiftKey ? "u" : null;
  return key.length === 1 ? key.toLowerCase() : key;
}

/**
 * @param {EventTarget | null} control
 * @param {string} key
 */
function needsKey(control, key) {
  if (!(control instanceof Element)) return false;
  if (control.matches("input[type=range]")) return key.startsWith("Arrow");
  return control.matches("input, select, textarea") || (key === " " && control.matches("button"));
}

export function showShortcuts() {
  const own = currentScreen()?.shortcuts;
  const lists = [own && keyList("On this screen", own), keyList("Everywhere", EVERYWHERE)];
  openDialog({ title: "Keys", content: [h("div", { class: "key-lists" }, ...lists)] });
}

/**
 * @param {string} title
 * @param {Shortcut[]} shortcuts
 */
function keyList(title, shortcuts) {
  const rows = shortcuts.flatMap(({ key, does }) => [
    h("dt", {}, h("kbd", {}, KEY_CAPS[key] ?? key.toUpperCase())),
    h("dd", {}, does),
  ]);
  return h("section", {}, h("h3", {}, title), h("dl", {}, ...rows));
}
