import { apiUrl } from "../shared/api.js";
import { button } from "../shared/controls.js";
import { h } from "../shared/dom.js";
import { download } from "../shared/download.js";
import { icon } from "../shared/icons.js";

/** @import { Parameters } from "../shared/api.js" */

const FILES = [
  { label: "Report for a client (HTML)", route: "report" },
  { label: "Visitors (CSV)", route: "table", name: "visitors" },
  { label: "Occupancy (CSV)", route: "table", name: "occupancy" },
  { label: "Flows (CSV)", route: "table", name: "flows" },
  { label: "Visits (CSV)", route: "table", name: "visits" },
];

/**
 * A menu of the report and the tables for the chosen time.
 * @param {() => Parameters} period
 */
export function downloadMenu(period) {
  const items = FILES.map(({ label, route, name }) =>
    button(label, () => choose(apiUrl(route, { name, ...period() })), { kind: "quiet" }),
  );
  const opener = h("summary", { class: "button" }, icon("download"), "Download");
  const menu = h(
    "details",
    { class: "menu", onkeydown, onfocusout },
    opener,
    h("div", {}, ...items),
  );

  function close() {
    menu.open = false;
    opener.focus();
  }

  /** @param {string} url */
  function choose(url) {
    close();
    download(url, opener);
  }

  /** @param {KeyboardEvent} event */
  function onkeydown(event) {
    if (event.key === "Escape") close();
  }

  /** @param {FocusEvent} event */
  function onfocusout({ relatedTarget }) {
    if (relatedTarget instanceof Node && !menu.contains(relatedTarget)) menu.open = false;
  }

  // Safari gives a clicked button no focus, so the menu would close before the click.
  for (const item of items) item.addEventListener("mousedown", (event) => event.preventDefault());
  return menu;
}
