/** The line that repeats a run, with a button that copies it. */

/** @import { Words } from "../words.js" */

import { html } from "lit-html";
import { icon } from "./icons.js";

const CONFIRMATION_MS = 2000;

/**
 * @param {Words} words
 * @param {string} line
 */
export function replayLine(words, line) {
  /** @param {{currentTarget: HTMLElement}} click */
  async function copy({ currentTarget: button }) {
    const label = /** @type {HTMLElement} */ (button.lastElementChild);
    try {
      await navigator.clipboard.writeText(line);
      label.textContent = words.say("player.copied");
    } catch {
      // A school's server on plain HTTP has no clipboard.
      getSelection()?.selectAllChildren(/** @type {Element} */ (button.previousElementSibling));
      label.textContent = words.say("player.copy.by-hand");
    }
    setTimeout(() => (label.textContent = words.say("player.copy")), CONFIRMATION_MS);
  }

  return html`<span class="replay">
    <code data-role="replay">${line}</code>
    <button data-action="copy" aria-label=${words.say("player.copy.label", { line })} @click=${copy}>
      ${icon("copy")}<span aria-live="polite" .textContent=${words.say("player.copy")}></span>
    </button>
  </span>`;
}
