// Saves changes, and takes them back.

import { api, hasStatus } from "./api.js";
import { changeSite, site } from "./site.js";
import { toast, toastError } from "./toast.js";

/** @import { Change, Changed } from "./types.js" */
/** @typedef {{description: string, revert(): Promise<unknown>}} Step */

/**
 * This tab's changes. Undo takes these first, so that two operators do not undo each other's.
 * @type {Step[]}
 */
const steps = [];
let isUndoing = false;

/**
 * @param {Change} change
 * @param {(changed: Changed) => void} [onSaved] Runs before the screen loads anew
 */
export function save(change, onSaved) {
  return changeSite(async () => {
    const changed = await api.change(change);
    noteStep({ description: changed.description, revert: () => api.undo(changed.id) });
    onSaved?.(changed);
  });
}

/** @param {Step} step A change that has been saved */
export function noteStep(step) {
  steps.push(step);
  toast(step.description, { label: "Undo", run: undo });
}

/** After an erasure, no description may go on naming the person. */
export function forgetSteps() {
  steps.length = 0;
}

/** What `undo` would take back, in words. */
export function undoable() {
  return steps.at(-1)?.description ?? site().undo;
}

export async function undo() {
  const description = undoable();
  if (!description || isUndoing) return;
  isUndoing = true;
  await changeSite(async () => {
    const step = steps.pop();
    try {
      await (step ? step.revert() : api.undo(null));
    } catch (error) {
      if (step && hasStatus(error, 0)) steps.push(step);
      throw error;
    }
    toast(`Undone: ${description}`);
  }).catch(toastError);
  isUndoing = false;
}
