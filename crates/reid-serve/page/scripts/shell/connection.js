// Asks the server for changes, and says when it cannot be reached.

import { hasStatus, messageOf } from "../shared/api.js";
import { h } from "../shared/dom.js";
import { catchUp } from "../shared/site.js";

const PAUSE_MS = 1500;

export const connectionBanner = h("div", { class: "banner", role: "alert" });

/** @param {() => unknown} onReturn Runs when the server answers again */
export async function keepUp(onReturn) {
  for (;;) {
    const before = connectionBanner.textContent;
    const problem = await catchUp().then(() => "", explained);
    if (problem !== before) {
      connectionBanner.textContent = problem;
      if (!problem) onReturn();
    }
    await pause();
  }
}

/** @param {unknown} error */
function explained(error) {
  if (hasStatus(error, 403)) {
    return "This address no longer opens the site. Use the one that reid serve printed last.";
  }
  const outlook = hasStatus(error, 0) ? " Earlier changes are saved." : "";
  return `${messageOf(error)}${outlook} This page keeps trying.`;
}

/** A tab that is out of sight asks nothing until it is shown again. */
function pause() {
  return new Promise((resolve) => {
    const wake = () => {
      if (document.hidden) return;
      document.removeEventListener("visibilitychange", wake);
      resolve(undefined);
    };
    document.addEventListener("visibilitychange", wake);
    setTimeout(wake, PAUSE_MS);
  });
}
