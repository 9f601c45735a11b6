// Changes to a whole person.

import { api } from "../shared/api.js";
import { forgetSteps } from "../shared/changes.js";
import { button, field } from "../shared/controls.js";
import { openDialog } from "../shared/dialog.js";
import { h } from "../shared/dom.js";
import { crop } from "../shared/pictures.js";
import { changeSite, site } from "../shared/site.js";
import { toast, toastError } from "../shared/toast.js";
import { counted, nameOf } from "../shared/words.js";
import { leave, saveAndFollow } from "./following.js";
import { askForMatch } from "./merge.js";

/** @import { Shortcut } from "../shared/screen.js" */
/** @import { Person } from "../shared/types.js" */

/** @param {() => Person | undefined} current */
export function personActions(current) {
  /** @param {(person: Person) => unknown} action */
  const on = (action) => () => {
    const person = current();
    if (person) action(person);
  };
  /** @type {Shortcut[]} */
  const shortcuts = [
    { key: "n", does: "Name", run: on(askForName) },
    { key: "g", does: "Group", run: on(askForGroup) },
    { key: "m", does: "Merge", run: on(askToMerge) },
  ];
  const buttons = [
    button("Name", on(askForName), { icon: "edit" }),
    button("Group", on(askForGroup), { icon: "tag" }),
    button("Merge", on(askToMerge), { icon: "merge" }),
    button("Not a person", on(deny), { icon: "nobody" }),
    button("Erase", on(askToErase), { icon: "trash", kind: "danger" }),
  ];
  return { buttons, shortcuts };
}

/** @param {Person} person */
function askForName(person) {
  const input = h("input", { value: person.name });
  const run = () => saveAndFollow(person, { kind: "name", person: person.key, name: input.value });
  openDialog({
    title: `Name ${nameOf(person)}`,
    content: [field("Name", input, "One name is one person. Leave it empty to take a name off.")],
    submit: { label: "Save", run },
  });
  input.select();
}

/** @param {Person} person */
function askForGroup(person) {
  const known = [...new Set(["staff", ...site().groups])];
  const list = h("datalist", { id: "groups" }, ...known.map((value) => h("option", { value })));
  const input = h("input", { value: person.group, list: list.id });
  const hint = "The group “staff” is left out of all counts. Leave it empty for no group.";
  const run = () =>
    saveAndFollow(person, { kind: "group", person: person.key, group: input.value.trim() || null });
  openDialog({
    title: `Put ${nameOf(person)} in a group`,
    content: [field("Group", input, hint), list],
    submit: { label: "Save", run },
  });
  input.select();
}

/** @param {Person} person */
function askToMerge(person) {
  askForMatch(person, (other) =>
    saveAndFollow(person, { kind: "merge", person: person.key, other: other.key }),
  );
}

/** @param {Person} person */
function deny(person) {
  saveAndFollow(person, { kind: "not_a_person", person: person.key }).catch(toastError);
}

/** @param {Person} person */
function askToErase(person) {
  const run = () =>
    changeSite(async () => {
      const { erased_visits } = await api.erase(person);
      forgetSteps();
      toast(`Erased one person, with ${counted(erased_visits, "visit")}`);
      leave(person, null);
    });
  const warning = h(
    "div",
    {},
    h(
      "p",
      {},
      `This removes ${counted(person.visit_count, "visit")} from the ${site().kind}, ` +
        "with the pictures and all that describes them. ",
      h("strong", {}, "It cannot be undone."),
    ),
    h("p", {}, "Your videos, backups and earlier downloads stay as they are."),
  );
  openDialog({
    title: `Erase ${nameOf(person)}?`,
    content: [h("div", { class: "beside" }, crop(person.key), warning)],
    submit: { label: "Erase for good", run, isDangerous: true },
  });
}
