// Modal dialogs.

import { messageOf } from "./api.js";
import { button } from "./controls.js";
import { h } from "./dom.js";
import { toastError } from "./toast.js";

/** @import { Child } from "./dom.js" */

/**
 * Without `submit` the dialog only informs. If `submit` fails, it stays open and says why.
 * @param {object} options
 * @param {string} options.title
 * @param {Child[]} options.content
 * @param {{label: string, run(): Promise<unknown>, isDangerous?: boolean}} [options.submit]
 * @param {boolean} [options.isWide]
 */
export function openDialog({ title, content, submit, isWide }) {
  const opener = document.activeElement;
  const problem = h("p", { class: "problem", role: "alert" });
  const cancel = button(submit ? "Cancel" : "Close", () => dialog.close());
  cancel.autofocus = Boolean(submit?.isDangerous);
  const kind = submit?.isDangerous ? "danger solid" : "primary";
  const confirm = submit && h("button", { class: `button ${kind}` }, submit.label);

  /** @param {SubmitEvent} event */
  async function onsubmit(event) {
    event.preventDefault();
    if (!submit || !confirm || confirm.ariaBusy) return;
    confirm.ariaBusy = "true";
    try {
      await submit.run();
      dialog.close();
    } catch (error) {
      if (dialog.open) problem.textContent = messageOf(error);
      else toastError(error);
    }
    confirm.ariaBusy = null;
  }

  function onclose() {
    dialog.remove();
    // The control that opened it may have been drawn anew meanwhile.
    if (opener?.id && !opener.isConnected) document.getElementById(opener.id)?.focus();
  }

  const heading = h("h2", { id: "dialog-title" }, title);
  const footer = h("footer", {}, cancel, confirm);
  const dialog = h(
    "dialog",
    { class: isWide && "wide", "aria-labelledby": heading.id, onclose },
    h("form", { onsubmit, autocomplete: "off" }, heading, ...content, problem, footer),
  );
  document.body.append(dialog);
  dialog.showModal();
  return dialog;
}
