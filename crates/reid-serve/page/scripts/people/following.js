// A change can give a person another address, or take theirs away.

import { address, currentAddress } from "../shared/address.js";
import { save } from "../shared/changes.js";

/** @import { Change, Person } from "../shared/types.js" */

/**
 * @param {Person} person Whom the screen shows
 * @param {Change} change
 */
export function saveAndFollow(person, change) {
  return save(change, (changed) => {
    if (changed.person !== person.id) leave(person, changed.person);
  });
}

/**
 * Goes to another person, or to everybody, unless the operator has gone on already.
 * @param {Person} person
 * @param {string | null} id
 */
export function leave(person, id) {
  if (currentAddress().item === person.id) location.replace(address("people", id ?? undefined));
}
