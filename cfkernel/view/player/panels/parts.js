/** Pieces that several panels use. */

/** @import { Frame } from "../types.js" */
/** @typedef {Pick<Frame, "words" | "change"> & {viewer: Pick<Frame["viewer"], "shown">}} Lister */

import { html } from "lit-html";

/**
 * A thread's name in its colour.
 * @param {Frame} frame
 * @param {string} id
 * @param {number} [limit]
 */
export function threadTag({ history }, id, limit) {
  return nameTag(history, history.threadName(id), history.lives.get(id)?.colour, limit);
}

/**
 * @param {Frame["history"]} history
 * @param {string} name
 * @param {number} [colour]
 * @param {number} [limit]
 */
export function nameTag(history, name, colour, limit) {
  return html`<bdi class="tag c${colour ?? 0}" title=${name}>${history.shortName(name, limit)}</bdi>`;
}

/**
 * The start of a long list, and a button that shows more of it.
 * @template T
 * @param {Lister} lister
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

/**
 * A line, with its file if that is not the cell.
 * @param {import("../words.js").Words} words
 * @param {{line?: number | null, file?: string}} place
 */
export function lineOf(words, { line, file }) {
  return words.say(file ? "card.line.in" : "card.line", { line, source: file });
}
