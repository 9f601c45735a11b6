// Pictures from the operator. They stay in this tab, and the address holds only a token.

import { amended } from "../shared/address.js";
import { toastError } from "../shared/toast.js";

/** The server's limit. A browser reports a refused upload as a lost connection. */
const MOST_MEBIBYTES = 25;

/** @type {Map<string, {file: File, url: string}>} */
const pictures = new Map();

/** The parameters that say who is sought, and what was marked in that search. */
export const NOBODY = {
  picture: null,
  frame: null,
  time: null,
  visit: null,
  box: null,
  like: null,
  unlike: null,
};

/** @param {string} token */
export function pictureOf(token) {
  return pictures.get(token);
}

/** @param {File | undefined} file */
export async function searchWith(file) {
  if (!file) return;
  if (file.size > MOST_MEBIBYTES * 2 ** 20) {
    toastError(`That file is too large. A picture may have ${MOST_MEBIBYTES} MiB`);
    return;
  }
  try {
    (await createImageBitmap(file)).close();
  } catch {
    toastError("That file is not a picture. Use a JPEG or a PNG");
    return;
  }
  const token = Math.random().toString(36).slice(2, 8);
  pictures.set(token, { file, url: URL.createObjectURL(file) });
  location.assign(amended({ ...NOBODY, picture: token }));
}

/**
 * Takes pictures that are dropped or pasted anywhere.
 * @param {HTMLElement} target It has the class `dropping` while one hovers
 * @param {AbortSignal} signal
 */
export function acceptPictures(target, signal) {
  /** @param {DragEvent} event */
  function onDrag({ type, dataTransfer }) {
    target.classList.toggle("dropping", type === "dragover");
    if (type === "drop") searchWith(dataTransfer?.files[0]);
  }
  for (const name of /** @type {const} */ (["dragover", "dragleave", "drop"])) {
    document.addEventListener(name, onDrag, { signal });
  }
  document.addEventListener("paste", (event) => searchWith(event.clipboardData?.files[0]), {
    signal,
  });
}
