// Why reid is in doubt: each cue's share in the odds.

import { h } from "../shared/dom.js";
import { percent } from "../shared/words.js";

/** @import { Question } from "../shared/types.js" */

/** @type {Record<string, [label: string, meaning: string]>} */
const CUES = {
  prior: ["Before any cue", "The odds that any two are one person"],
  tracker: ["Same track", "The tracker took both for one"],
  motion: ["Motion", "One starts where the other was heading"],
  "side by side": ["Side by side", "Whether one camera shows both at once"],
  floor: ["Spot on the floor", "Where two cameras show their feet"],
  travel: ["Travel time", "Whether the time between them is a usual one"],
  cameras: ["Cameras", "How many people these cameras share"],
  looks: ["Looks", "How alike they look, compared with strangers"],
  doubt: ["Room for error", "Somebody else may fit too, or a stray box may mislead all cues"],
};

/** A bar of these log odds never fills its half, so that weak evidence looks weak. */
const LEAST_SCALE = 4;

/** Less is not worth a row. */
const LEAST_DOUBT = 0.1;

/** @param {Question} question */
export function oddsPanel(question) {
  const { probability, is_linked } = question;
  const terms = termsOf(question);
  const scale = Math.max(LEAST_SCALE, ...terms.map(({ log_odds }) => Math.abs(log_odds)));
  const state = is_linked ? "Counted as one person now" : "Counted as two people now";
  const verdict =
    probability === null
      ? [h("strong", {}, "Look-alikes"), "The odds are not known"]
      : [h("strong", {}, percent(probability)), "likely to be one person"];
  const sides = h("th", { scope: "col" }, h("span", {}, "different"), h("span", {}, "same"));
  return h(
    "section",
    { class: "odds", "aria-label": "The odds" },
    h("p", { class: "verdict" }, ...verdict),
    h("span", { class: "tag" }, state),
    terms.length > 0 &&
      h(
        "table",
        { "aria-label": "Each cue's share, in log odds" },
        h("thead", {}, h("tr", {}, h("td"), sides, h("td"))),
        h("tbody", {}, ...terms.map(({ cue, log_odds }) => cueRow(cue, log_odds, scale))),
      ),
  );
}

/**
 * The log odds that add up to the probability. It is lower than the cues alone say where somebody
 * else fits too, and where their sum is large.
 * @param {Question} question
 */
function termsOf({ probability, prior, shares }) {
  if (prior === null || probability === null) return shares;
  const terms = [{ cue: "prior", log_odds: prior }, ...shares];
  const sum = terms.reduce((total, { log_odds }) => total + log_odds, 0);
  const doubt = Math.log(probability / (1 - probability)) - sum;
  const hasDoubt = Number.isFinite(doubt) && doubt < -LEAST_DOUBT;
  return hasDoubt ? [...terms, { cue: "doubt", log_odds: doubt }] : terms;
}

/**
 * @param {string} cue
 * @param {number} logOdds
 * @param {number} scale
 */
function cueRow(cue, logOdds, scale) {
  const [label, meaning] = CUES[cue] ?? [cue];
  const bar = h("span", { class: logOdds < 0 ? "against" : "for" });
  bar.style.width = `${(50 * Math.abs(logOdds)) / scale}%`;
  const size = Math.abs(logOdds).toFixed(1);
  const sign = size === "0.0" ? "" : logOdds < 0 ? "−" : "+";
  return h(
    "tr",
    { title: meaning },
    h("th", { scope: "row" }, label),
    h("td", { class: "share" }, bar),
    h("td", {}, sign + size),
  );
}
