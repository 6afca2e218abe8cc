/** The player's keys. */

/** @import { Transport } from "./transport.js" */

/** @type {Record<string, number>} */
const MOVES = { ArrowLeft: -1, ArrowRight: 1, PageUp: -10, PageDown: 10, Home: -Infinity, End: Infinity };
/** A slider also moves with these. @type {Record<string, number>} */
const SLIDER_MOVES = { ArrowDown: -1, ArrowUp: 1 };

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
export function isForNotebook({ ctrlKey, metaKey, altKey, shiftKey, key }) {
  return ctrlKey || metaKey || altKey || key === "Escape" || (shiftKey && key === "Enter");
}

/**
 * @param {KeyboardEvent} event
 * @param {Transport} transport
 * @returns {(() => void) | undefined} What the key asks for.
 */
export function command(event, transport) {
  const { key, target } = event;
  if (key === " ") return target instanceof HTMLButtonElement ? undefined : () => transport.toggle();
  const move = MOVES[key] ?? (target instanceof HTMLInputElement ? SLIDER_MOVES[key] : undefined);
  return move === undefined ? undefined : () => transport.seek(transport.step + move);
}
