/** Lays out the cards, with the page, the shared scopes and the locks beside them. */

/** @import { Frame } from "../types.js" */
/** @import { Life } from "../history.js" */

import { html } from "lit-html";
import { repeat } from "lit-html/directives/repeat.js";
import { failedUnnoticed } from "../wording.js";
import { card } from "./card.js";
import { groups } from "./groups.js";
import { locks, sharedScopes } from "./shared.js";

/** Past this many threads, the cards and the lanes are grouped. */
export const MOST_CARDS = 9;

/** @param {Frame} frame */
export function board(frame) {
  const [page, ...others] = [...frame.history.lives.values()].sort((a, b) => pageFirst(a) - pageFirst(b));
  const crowded = others.length > MOST_CARDS;
  return html`<div class="board">
    <div class="side">${page ? card(frame, page) : ""}${sharedScopes(frame)}${locks(frame)}</div>
    <div class="cards" data-few=${others.length <= 2}>
      ${crowded ? groups(frame) : ""}
      ${repeat(
        crowded ? pickedOut(frame, others) : others,
        // The card of whoever took the step is one element, which changes hands at nearly every step.
        ({ id }) => (crowded && id === frame.event?.by && !frame.viewer.pinned.has(id) ? "" : id),
        (life) => card(frame, life),
      )}
    </div>
  </div>`;
}

/** @param {Life} life */
function pageFirst(life) {
  return life.role === "page" ? 0 : 1;
}

/**
 * The threads that the viewer chose, the first that failed unnoticed, and the one that this step is about.
 * @param {Frame} frame
 * @param {Life[]} lives
 */
function pickedOut({ viewer, moment, event }, lives) {
  const failed = [...moment.threads.values()].find(failedUnnoticed);
  const byId = new Map(lives.map((life) => [life.id, life]));
  const ids = new Set([...viewer.pinned, failed?.id, event?.by, event?.args?.thread]);
  return [...ids].flatMap((id) => byId.get(id) ?? []);
}
