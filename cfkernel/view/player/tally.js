/** A bar for each outcome of many runs. An outcome opens in the player, under its bar. */

/** @import { Finding, Trace } from "./types.js" */
/** @import { Player } from "./player.js" */

import { html, render } from "lit-html";
import { fixButton } from "./fix-button.js";
import { History } from "./history.js";
import { findingList } from "./panels/findings.js";
import { icon } from "./panels/icons.js";
import { replayLine } from "./panels/replay.js";
import { mount } from "./player.js";
import { createShell } from "./shell.js";
import styles from "./styles/tally.css";
import { Words } from "./words.js";

/** @typedef {{output: string, error: string, count: number, share: number, replay: string, trace: Trace | null}} Outcome */

/**
 * @param {HTMLElement} parent
 * @param {{title: string, outcomes: Outcome[], findings: (Finding & {outcome: number})[]}} tally
 * @param {{messages: Record<string, string>, fixable?: boolean}} options
 */
export function mountTally(parent, { title, outcomes, findings }, { messages, fixable }) {
  const words = new Words(messages);
  const { host, root } = createShell(parent, "tally", styles);
  const stage = Object.assign(document.createElement("div"), { className: "stage" });
  /** @type {Outcome | null} */
  let watched = null;
  /** @type {Player | null} */
  let player = null;

  /** @param {Outcome} outcome */
  function toggle(outcome) {
    player?.destroy();
    watched = watched === outcome ? null : outcome;
    draw();
    player = watched?.trace ? mount(stage, watched.trace, { messages, fixable }) : null;
    if (player) stage.parentElement?.scrollIntoView({ block: "nearest" });
  }

  const lister = {
    words,
    viewer: { shown: new Map() },
    change(/** @type {() => unknown} */ edit) {
      edit();
      draw();
    },
  };

  /** @param {number} index */
  function show(index) {
    const outcome = outcomes[findings[index].outcome];
    if (watched !== outcome) toggle(outcome);
    player?.showFinding(findings[index]);
    stage.parentElement?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Outcome} outcome */
  function row(outcome) {
    const { output, error, count, share, replay, trace } = outcome;
    return html`<li data-outcome=${output} data-count=${count} ?data-failed=${error}>
      <div class="outcome">
        <div class="result"><code>${output}</code>${error ? html`<p>${icon("warning")} ${error}</p>` : ""}</div>
        <div class="bar"><i style="--share:${share}"></i><b>${words.number(count)}</b></div>
        <button
          data-action="watch"
          aria-expanded=${watched === outcome}
          aria-label=${words.say("tally.watch.label", { outcome: `${output} ${error}`.trim() })}
          title=${trace ? "" : words.say("tally.not-kept")}
          ?disabled=${!trace}
          @click=${() => toggle(outcome)}
        >
          ${icon("play")}${words.say("tally.watch")}
        </button>
        ${replayLine(words, replay)}
      </div>
      ${watched === outcome ? stage : ""}
    </li>`;
  }

  /** @param {number} index */
  function historyOf(index) {
    return new History(outcomes[findings[index].outcome].trace?.events);
  }

  function draw() {
    const tally = html`<section class="surface tally" lang=${words.say("language")} aria-label=${title}>
      <p class="sentence">${title}</p>
      <p class="note" data-role="caveat">${words.say("tally.caveat")}</p>
      <ul>
        <li class="quiet" aria-hidden="true">
          <div class="outcome"><b>${words.say("tally.outcome")}</b><b>${words.say("tally.runs")}</b></div>
        </li>
        ${outcomes.map(row)}
      </ul>
      ${findingList(lister, findings, { show, historyOf, fix: fixable && fixButton(words) })}
    </section>`;
    render(tally, root);
  }

  draw();
  return {
    /** Those of the run that is open, if one is. */
    get header() {
      return player?.header;
    },
    destroy() {
      player?.destroy();
      host.remove();
    },
  };
}
