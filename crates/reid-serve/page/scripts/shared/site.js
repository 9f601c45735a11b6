// The summary of the site, kept up with changes from this tab and from elsewhere.

import { api } from "./api.js";

/** @import { Cause } from "./screen.js" */
/** @import { Summary } from "./types.js" */

const PATIENCE_MS = 20_000;

/** @type {Summary | undefined} */
let summary;
/** @type {(cause: Cause) => Promise<void>} */
let onChange = async () => {};
let changesUnderWay = 0;

export function site() {
  if (!summary) throw new Error("The site has not loaded yet");
  return summary;
}

/** @param {typeof onChange} listener */
export function whenSiteChanges(listener) {
  onChange = listener;
}

/** Loads the site anew if its version has changed. */
export async function catchUp() {
  const known = summary;
  if (known) {
    const { version } = await api.version(AbortSignal.timeout(PATIENCE_MS));
    if (version === known.version) return;
  }
  const latest = await api.site();
  // A change from this tab reloads the site by itself.
  if (changesUnderWay > 0 || summary !== known) return;
  summary = latest;
  await onChange("elsewhere");
}

/**
 * Runs a task that changes the site, and shows the site as it is afterwards. That is done after a
 * refusal too, which often means that the screen was stale.
 * @param {() => Promise<void>} task
 */
export async function changeSite(task) {
  changesUnderWay += 1;
  try {
    await task();
  } finally {
    summary = await api.site().catch(() => summary);
    changesUnderWay -= 1;
    await onChange("change");
  }
}
