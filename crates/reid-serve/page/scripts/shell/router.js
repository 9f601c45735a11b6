// Shows the screen that the address names, with its busy and error states.

import { address, currentAddress } from "../shared/address.js";
import { hasStatus, messageOf } from "../shared/api.js";
import { button, linkButton } from "../shared/controls.js";
import { fill, h } from "../shared/dom.js";
import { busyState, emptyState } from "../shared/layout.js";
import { SECTIONS } from "./sections.js";

/** @import { Cause, Screen } from "../shared/screen.js" */

/**
 * Those that ask more of a screen come first.
 * @type {Cause[]}
 */
const CAUSES = ["address", "change", "elsewhere"];

export const main = h("main", { tabindex: -1 }, busyState("Opening the site"));
/** Stands in for the screen's body while there is none to show. */
const standIn = h("div");

/** @type {{path: string, screen: Screen} | undefined} */
let current;
/** @type {{cause: Cause, controller: AbortController} | undefined} */
let loading;
let hasFailed = false;

/**
 * How far each entry of the history was scrolled. The browser's own memory of that is of no use,
 * as it scrolls before the screen has loaded.
 * @type {Map<number, number>}
 */
const scrolled = new Map();
let entry = 0;
history.scrollRestoration = "manual";

export function currentScreen() {
  return hasFailed ? undefined : current?.screen;
}

export function retryIfFailed() {
  if (hasFailed) showScreen("address");
}

/** @param {Cause} newCause */
export async function showScreen(newCause) {
  // A load that has failed or is cut short hands its duty on.
  const duties = [newCause, loading?.cause, hasFailed && "address"];
  const cause = CAUSES.find((own) => duties.includes(own)) ?? newCause;
  loading?.controller.abort();
  loading = { cause, controller: new AbortController() };
  const { signal } = loading.controller;

  const { section, item, query } = currentAddress();
  enterHistory();
  const screen = screenAt(section, item);
  screen.body.ariaBusy = String(cause !== "elsewhere");
  let failure = null;
  try {
    await screen.load({ query, cause, signal });
  } catch (error) {
    failure = failureState(error, section);
  }
  if (signal.aborted) return;

  const wasHidden = screen.body.hidden;
  loading = undefined;
  hasFailed = failure !== null;
  fill(standIn, failure);
  screen.body.hidden = hasFailed;
  screen.body.ariaBusy = "false";
  if (wasHidden) scrollTo(0, scrolled.get(entry) ?? 0);
}

function enterHistory() {
  if (history.state?.entry === entry) return;
  scrolled.set(entry, scrollY);
  entry = history.state?.entry ?? Math.random();
  history.replaceState({ entry }, "");
}

/**
 * The current screen stays while only the query changes, and so does the focus.
 * @param {string} name
 * @param {string | undefined} item
 */
function screenAt(name, item) {
  const path = address(name, item);
  if (current?.path === path) return current.screen;

  const section = SECTIONS.find((own) => own.name === name);
  const screen = (item ? section?.openItem?.(item) : section?.open()) ?? unknownScreen();
  current?.screen.close?.();
  document.querySelector("dialog")?.close();
  screen.body.hidden = true;
  fill(standIn, busyState("Loading"));
  main.replaceChildren(screen.head, standIn, screen.body);
  if (current) main.focus({ preventScroll: true });
  current = { path, screen };
  return screen;
}

/**
 * @param {unknown} error
 * @param {string} section
 */
function failureState(error, section) {
  const text = messageOf(error);
  const isAddressAtFault = hasStatus(error, 400) || hasStatus(error, 404);
  const action =
    isAddressAtFault && location.hash !== address(section)
      ? linkButton("Start over", address(section))
      : button("Try again", retryIfFailed);
  const title = hasStatus(error, 404) ? "Not found" : "This cannot be shown";
  const state = emptyState("info", title, text, action);
  state.role = "alert";
  return state;
}

/** @returns {Screen} */
function unknownScreen() {
  const home = linkButton("Go to the overview", address("overview"));
  const body = emptyState("search", "No such screen", "The address may be mistyped.", home);
  return { head: h("div"), body, load: async () => {} };
}
