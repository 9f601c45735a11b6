// The operator's page. It shows what the server's API says, and decides nothing itself.

import { h } from "./shared/dom.js";
import { whenSiteChanges } from "./shared/site.js";
import { toasts } from "./shared/toast.js";
import { connectionBanner, keepUp } from "./shell/connection.js";
import { header, showHeader } from "./shell/header.js";
import { main, retryIfFailed, showScreen } from "./shell/router.js";
import { onKey } from "./shell/shortcuts.js";

/** @import { Cause } from "./shared/screen.js" */

/** @param {Cause} cause */
function show(cause) {
  showHeader();
  return showScreen(cause);
}

const skip = h("button", { class: "button skip", onclick: () => main.focus() }, "Skip to content");
document.body.append(skip, h("div", { class: "top" }, header, connectionBanner), main, toasts);

let hasStarted = false;
whenSiteChanges((cause) => {
  if (hasStarted) return show(cause);
  hasStarted = true;
  addEventListener("hashchange", () => show("address"));
  addEventListener("keydown", onKey);
  return show("address");
});
keepUp(retryIfFailed);

// A picture that is dropped beside its target would take the page's place.
for (const name of ["dragover", "drop"]) {
  addEventListener(name, (event) => event.preventDefault());
}
