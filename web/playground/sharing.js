/** The dialog that holds a link. */

/** @import { Words } from "../../cfkernel/view/player/words.js" */
/** @import { Shared } from "./link.js" */

import { html, render } from "lit-html";
import { icon } from "../../cfkernel/view/player/panels/icons.js";
import { LARGEST_CONTENT, LinkFault, LONGEST_LINK, writeFragment } from "./link.js";

/**
 * @param {Words} words
 * @param {string} key
 */
export function withLimits(words, key) {
  return words.say(key, { link: words.number(LONGEST_LINK), content: words.number(LARGEST_CONTENT / 1000) });
}

/**
 * Shows the link, and copies it.
 * @param {HTMLDialogElement} dialog
 * @param {Words} words
 * @param {Shared} shared
 */
export async function share(dialog, words, shared) {
  const holds = `playground.share.${holdings(shared)}`;
  let address = "";
  try {
    address = `${location.origin}${location.pathname}#${await writeFragment(shared)}`;
  } catch (fault) {
    if (!(fault instanceof LinkFault)) throw fault;
  }

  async function copy() {
    dialog.querySelector("input")?.select();
    draw(words.say((await copied(address)) ? "playground.share.copied" : "playground.share.by-hand"));
  }

  /** @param {string} status */
  function draw(status) {
    const link = html`<div class="link">
      <input readonly aria-label=${words.say("playground.share.title")} .value=${address} />
      <button class="primary" data-action="copy-link" @click=${copy}>${icon("copy")}${words.say("player.copy")}</button>
    </div>`;
    const content = html`<h2 id="share-title">${words.say("playground.share.title")}</h2>
      <p data-role="holds">${address ? words.say(holds) : withLimits(words, "playground.share.large")}</p>
      ${address ? link : ""}
      <footer>
        <b role="status" data-role="copied">${status}</b>
        <button @click=${() => dialog.close()}>${words.say("playground.close")}</button>
      </footer>`;
    render(content, dialog);
  }

  draw("");
  dialog.showModal();
  if (address) await copy();
}

/** @param {Shared} shared */
function holdings({ command, schedule, seed }) {
  if (schedule ?? seed) return command === "step" ? "steps" : "run";
  if (command === "explore" || command === "fix") return "search";
  return command ? "afresh" : "code";
}

/**
 * Plain HTTP has no `navigator.clipboard`, but can still copy what is selected.
 * @param {string} text
 */
async function copied(text) {
  try {
    await navigator.clipboard.writeText(text);
    return true;
  } catch {
    return document.execCommand("copy");
  }
}
