/** Pieces that several panels use. */

/** @import { Frame } from "../types.js" */

import { html } from "lit-html";
import { clip } from "../words.js";

/**
 * A thread's name in its colour.
 * @param {Frame} frame
 * @param {string} id
 */
export function threadTag({ history }, id) {
  const name = history.threadName(id);
  return html`<bdi class="tag c${history.lives.get(id)?.colour ?? 0}" title=${name}>${clip(name, 24)}</bdi>`;
}

/**
 * The start of a long list, and a button that shows more of it.
 * @template T
 * @param {Frame} frame
 * @param {string} name Unique in the player.
 * @param {T[]} items
 * @param {number} atFirst
 * @returns {[T[], unknown]}
 */
export function firstOf({ words, viewer, change }, name, items, atFirst) {
  const shown = viewer.shown.get(name) ?? atFirst;
  const count = Math.min(items.length - shown, 200);
  if (count <= 0) return [items, ""];
  const showMore = () => change(() => viewer.shown.set(name, shown + 200));
  const label = words.say("scope.more", { count });
  return [items.slice(0, shown), html`<button class="more" data-action="more" @click=${showMore}>${label}</button>`];
}
