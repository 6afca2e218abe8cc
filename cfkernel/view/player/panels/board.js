/** Lays out the cards, with the page, the shared scopes and the locks beside them. */

/** @import { Frame } from "../types.js" */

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
  const page = frame.history.lives.get("0");
  const others = [...frame.history.lives.values()].filter((life) => life !== page);
  const side = page ? html`<div class="side">${card(frame, page)}${sharedScopes(frame)}${locks(frame)}</div>` : "";
  const crowded = others.length > MOST_CARDS;
  return html`<div class="board" data-threads=${crowded ? "crowd" : others.length}>
    ${side} ${crowded ? groups(frame) : ""}
    <div class="cards">
      ${repeat(
        crowded ? pickedOut(frame) : others,
        // The card of whoever took the step is one element, which changes hands at nearly every step.
        ({ id }) => (crowded && id === frame.event?.by && !frame.viewer.pinned.has(id) ? "" : id),
        (life) => card(frame, life),
      )}
    </div>
  </div>`;
}

/**
 * The whole player, when there are no steps to move through.
 * @param {Frame} frame
 */
export function snapshot(frame) {
  const title = frame.words.say("player.snapshot");
  return html`<section class="surface player" lang=${frame.words.say("language")} aria-label=${title}>
    <p class="sentence">${title}</p>
    ${board(frame)}
  </section>`;
}

/**
 * The threads that the viewer chose, the first that failed unnoticed, and the one that this step is about.
 * @param {Frame} frame
 */
function pickedOut({ viewer, history, moment, event }) {
  const failed = [...moment.threads.values()].find(failedUnnoticed);
  const ids = new Set([...viewer.pinned, failed?.id, event?.by, event?.args?.thread]);
  return [...ids].flatMap((id) => (id && id !== "0" && history.lives.get(id)) || []);
}
