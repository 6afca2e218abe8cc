/** The player's keys. */

/** @import { Transport } from "./transport.js" */

/** @type {Record<string, number>} */
const MOVES = { ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity };
/** A slider also moves with these. @type {Record<string, number>} */
const SLIDER_MOVES = { ArrowDown: -1, ArrowUp: 1 };
/**
 * Clickers differ in what their two big buttons send. Their third, which blanks a slide, is 0.
 * @type {Record<string, number | undefined>}
 */
export const CLICKS = {
  ...{ PageDown: 1, ArrowRight: 1, ArrowDown: 1, n: 1, MediaTrackNext: 1 },
  ...{ PageUp: -1, ArrowLeft: -1, ArrowUp: -1, p: -1, MediaTrackPrevious: -1 },
  ...{ ".": 0, b: 0, B: 0 },
};

/**
 * A notebook takes bare keys as commands (`x` cuts the cell), so they stop here. Saving and running still work.
 * @param {HTMLElement} root
 */
export function keepKeysFromNotebook(root) {
  root.addEventListener("keydown", (event) => isForNotebook(event) || event.stopPropagation());
  // Jupyter Notebook hears a key on its way down, before the player does. One listener serves the whole page:
  // it holds no player, and adding the same function again does nothing.
  addEventListener("keydown", (globalThis.cfkernelKeyGuard ??= suppressShortcuts), { capture: true });
}

/** @param {KeyboardEvent} event */
function suppressShortcuts(event) {
  const { target } = event;
  if (target instanceof HTMLElement && target.dataset.cfkernel) {
    target.toggleAttribute("data-lm-suppress-shortcuts", !isForNotebook(event));
  }
}

/** @param {KeyboardEvent} event */
export function isForNotebook(event) {
  const { ctrlKey, metaKey, altKey, shiftKey, key } = event;
  const presenting = event.composedPath().some((node) => node instanceof HTMLDialogElement);
  return ctrlKey || metaKey || altKey || (!presenting && (key === "Escape" || (shiftKey && key === "Enter")));
}

/**
 * @param {KeyboardEvent} event
 * @param {Transport} transport
 * @param {boolean} presenting
 * @returns {(() => void) | undefined} What the key asks for.
 */
export function command(event, transport, presenting) {
  const { key, target } = event;
  const click = presenting ? CLICKS[key] : undefined;
  if (click === 0) return () => transport.toggle();
  if (key === " ") return target instanceof HTMLButtonElement ? undefined : () => transport.toggle();
  const move = click ?? MOVES[key] ?? (target instanceof HTMLInputElement ? SLIDER_MOVES[key] : undefined);
  return move === undefined ? undefined : () => transport.seek(transport.step + move);
}
