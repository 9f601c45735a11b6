import { request } from "./api.js";
import { h } from "./dom.js";
import { toastError } from "./toast.js";

const KEPT_MS = 60_000;

/**
 * Saves what the server gives at `url`. A plain link could show neither the wait nor a refusal.
 * @param {string} url
 * @param {HTMLElement} control It is shown as busy meanwhile
 */
export async function download(url, control) {
  if (control.ariaBusy) return;
  control.ariaBusy = "true";
  try {
    const response = await request(url);
    const href = URL.createObjectURL(await response.blob());
    h("a", { href, download: fileName(response) }).click();
    setTimeout(() => URL.revokeObjectURL(href), KEPT_MS);
  } catch (error) {
    toastError(error);
  }
  control.ariaBusy = null;
}

/** @param {Response} response */
function fileName(response) {
  const disposition = response.headers.get("Content-Disposition") ?? "";
  const encoded = /filename\*=UTF-8''([^;]+)/i.exec(disposition)?.[1];
  return encoded ? decodeURIComponent(encoded) : (/filename="(.+?)"/.exec(disposition)?.[1] ?? "");
}
