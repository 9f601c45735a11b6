// The bar at the top of every screen.

import { address, currentAddress } from "../shared/address.js";
import { undo, undoable } from "../shared/changes.js";
import { button, iconButton } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { site } from "../shared/site.js";
import { dotted } from "../shared/words.js";
import { SECTIONS } from "./sections.js";
import { showShortcuts } from "./shortcuts.js";

const title = h("span", {}, "reid");
const links = SECTIONS.map(({ name, label }) => h("a", { href: address(name) }, label));
const undoButton = button("Undo", undo, { icon: "undo", kind: "quiet" });
undoButton.disabled = true;

export const header = h(
  "header",
  { class: "bar" },
  h("div", { class: "brand" }, h("img", { src: "icon.svg", alt: "" }), title),
  h("nav", { "aria-label": "Screens" }, ...links),
  h("div", { class: "actions" }, undoButton, iconButton("keys", "Keys", showShortcuts)),
);

export function showHeader() {
  const { section } = currentAddress();
  const current = SECTIONS.findIndex(({ name }) => name === section);
  links.forEach((link, index) => (link.ariaCurrent = index === current ? "page" : null));
  title.textContent = site().title;
  // Browsers keep titles in their history, so it names nobody.
  document.title = dotted(SECTIONS[current]?.label, site().title, "reid");

  const description = undoable();
  undoButton.disabled = !description;
  undoButton.title = description ? `Undo: ${description}` : "Nothing to undo";
}
