/** Beside the sentence: whether the run goes on, Stop, and a warning of errors that nobody read. */

/** @import { Frame } from "../types.js" */

import { html } from "lit-html";
import { failedUnnoticed } from "../wording.js";
import { findingsButton } from "./findings.js";
import { icon } from "./icons.js";

/**
 * @param {Frame} frame
 * @param {(() => void) | undefined} onStop
 */
export function runState(frame, onStop) {
  const stop =
    onStop && frame.header.state === "background"
      ? html`<button data-action="stop" @click=${onStop}>${icon("stop")}${frame.words.say("player.stop")}</button>`
      : "";
  return html`<div class="run-state">${unnoticed(frame)}${findingsButton(frame)}${progress(frame)}${stop}</div>`;
}

/** @param {Frame} frame */
function progress({ words, header, transport, change }) {
  if (header.state === "ended" || header.stepping?.moves) return "";
  if (!transport.live) {
    const key = header.state === "interrupted" ? "player.interrupted" : "player.unfinished";
    return html`<span class="badge" data-role="state">${icon("pause")}${words.say(key)}</span>`;
  }
  if (!transport.following) {
    return html`<button data-action="follow" @click=${() => change(() => transport.seek(Infinity))}>
      ${icon("last")}${words.say("player.follow")}
    </button>`;
  }
  const key = header.state === "running" ? "player.live" : "player.background";
  return html`<span class="badge live" data-role="state">${icon("dot")}${words.say(key)}</span>`;
}

/** @param {Frame} frame */
function unnoticed({ words, moment, history, transport, change }) {
  const failed = [...moment.threads.values()].filter(failedUnnoticed);
  if (!failed.length) return "";
  const label =
    failed.length === 1
      ? words.say("player.unnoticed.one", { thread: history.shortName(failed[0].name) })
      : words.say("player.unnoticed", { count: words.number(failed.length) });
  const jump = () => change(() => transport.seek(history.lives.get(failed[0].id)?.failure ?? 0));
  return html`<button class="alarm" data-action="unnoticed" @click=${jump}>${icon("warning")}${label}</button>`;
}
