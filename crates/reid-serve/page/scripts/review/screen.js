// Review: the best question next, answered with one key.

import { address, personAddress } from "../shared/address.js";
import { api } from "../shared/api.js";
import { save } from "../shared/changes.js";
import { button, linkButton } from "../shared/controls.js";
import { fill, fillList, h } from "../shared/dom.js";
import { emptyState, heading, notice } from "../shared/layout.js";
import { crop } from "../shared/pictures.js";
import { site } from "../shared/site.js";
import { period } from "../shared/time.js";
import { toastError } from "../shared/toast.js";
import { counted, countRange, dotted, nameOf, people } from "../shared/words.js";
import { oddsPanel } from "./odds.js";

/** @import { Screen } from "../shared/screen.js" */
/** @import { Question, Review, Side } from "../shared/types.js" */

/** They all go into one URL. */
const MOST_SKIPPED = 100;

/**
 * The questions that were skipped in this tab. Skipping saves nothing.
 * @type {string[]}
 */
let skipped = [];

/** @returns {Screen} */
export function reviewScreen() {
  /** @type {Question | null} */
  let question = null;
  let isBusy = false;

  const subtitle = h("span");
  const tally = h("p", { class: "tally", role: "status" });
  const notices = h("div", { class: "notices" });
  const pair = h("div");
  const done = h("div");
  const answers = h(
    "div",
    { class: "answers", role: "group", "aria-label": "Answer" },
    button("Same", () => answer("same"), { icon: "check", kind: "solid", key: "S" }),
    button("Different", () => answer("different"), {
      icon: "close",
      kind: "solid against",
      key: "D",
    }),
    button("Skip", skip, { key: "K" }),
  );
  const asking = h("div", { class: "card question" }, pair, answers);

  /**
   * Takes no other answer until the next question is shown.
   * @param {() => Promise<unknown>} task
   */
  async function alone(task) {
    if (isBusy) return;
    isBusy = true;
    pair.ariaBusy = "true";
    await task().catch(toastError);
    pair.ariaBusy = null;
    isBusy = false;
  }

  /** @param {"same" | "different"} kind */
  function answer(kind) {
    if (!question) return;
    const [a, b] = question.sides;
    alone(() => save({ kind, visits: [a.visit.id, b.visit.id] }));
  }

  function skip() {
    if (question) askWithout([...skipped, question.id].slice(-MOST_SKIPPED));
  }

  /** @param {string[]} ids */
  function askWithout(ids) {
    alone(async () => {
      const review = await api.review({ skipped: ids.join(",") });
      skipped = ids;
      showCount(review);
      showQuestion(review.question);
    });
  }

  /** @param {Review} review */
  function showCount(review) {
    const range = countRange(review);
    fill(tally, h("strong", {}, people(review.person_count)), range && `perhaps ${range}`);
    subtitle.textContent = dotted(
      review.question ? "Is this one person?" : "No open questions",
      review.question && `${counted(review.remaining, "question")} left, best first`,
      skipped.length > 0 && `${skipped.length} skipped`,
    );
  }

  /** @param {Question | null} next */
  function showQuestion(next) {
    question = next;
    asking.hidden = !next;
    fill(notices, next && !site().has_pictures && notice("No pictures were kept of this site."));
    fillList(pair, next ? [next] : [], drawQuestion);
    const action =
      skipped.length > 0
        ? button("Ask the skipped ones again", () => askWithout([]))
        : linkButton("See the people", address("people"));
    fill(done, !next && doneState(action));
  }

  return {
    head: heading("Review", subtitle, tally),
    body: h("div", { class: "stack" }, notices, asking, done),
    shortcuts: [
      { key: "s", does: "Same", run: () => answer("same") },
      { key: "d", does: "Different", run: () => answer("different") },
      { key: "k", does: "Skip", run: skip },
    ],
    async load({ cause, signal }) {
      const review = await api.review({ skipped: skipped.join(",") }, signal);
      showCount(review);
      // A question must not be swapped under a finger that is about to answer it.
      if (cause === "elsewhere" && question && question.id !== review.question?.id) {
        const next = button("Show the best one", () => askWithout(skipped));
        fill(notices, notice("The site has changed since this question was asked.", next));
      } else {
        showQuestion(review.question);
      }
    },
  };
}

/** @param {HTMLElement} action */
function doneState(action) {
  if (site().kind === "folder" && !site().count_range) {
    const text = "It was linked live, or by an older release. Link it anew to get questions.";
    return emptyState("info", "This folder has no questions", text, action);
  }
  const text = "No other link is in enough doubt to ask about.";
  return emptyState("check", "Nothing left to ask", text, action);
}

/** @param {Question} question */
function drawQuestion(question) {
  const [a, b] = question.sides;
  const attributes = { class: "pair", "data-question": question.id };
  return h("div", attributes, drawSide(a), drawSide(b), oddsPanel(question));
}

/** @param {Side} side */
function drawSide({ person, visit, others }) {
  const link = site().has_videos ? "Watch" : "See the journey";
  return h(
    "section",
    { class: "side" },
    h(
      "div",
      { class: "views" },
      crop(visit.id, `${nameOf(person)} in ${visit.camera}`),
      others.length > 0 &&
        h("div", {}, ...others.map(({ id, camera }) => crop(id, `Another visit, in ${camera}`))),
    ),
    h("h2", {}, nameOf(person)),
    h("p", {}, dotted(visit.camera, visit.span && period(visit.span))),
    h("a", { href: personAddress(person, visit) }, link),
  );
}
