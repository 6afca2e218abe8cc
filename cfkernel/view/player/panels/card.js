/** One thread at one moment. */

/** @import { Frame, Thread } from "../types.js" */
/** @import { Life } from "../history.js" */
/** @import { IconName } from "./icons.js" */

import { html } from "lit-html";
import { slotOf } from "../heap.js";
import { failedUnnoticed, reason } from "../wording.js";
import { icon } from "./icons.js";
import { lineOf } from "./parts.js";
import { linesOf } from "./source.js";
import { scopeTree } from "./tree.js";

const SCOPES = ["thread", "attributes", "local", "variables", "request", "url"];
const OUTPUT_SHOWN = 4000;
/** @type {Record<string, IconName>} */
const STATUS_ICONS = { RUNNING: "play", WAITING: "pause", COMPLETED: "check", TERMINATED: "cross" };

/** @param {string} status */
export function statusPill(status) {
  return html`<span class="status ${status.toLowerCase()}" data-role="status">
    ${icon(STATUS_ICONS[status] ?? "clock")}${status}
  </span>`;
}

/**
 * @param {Frame} frame
 * @param {Life} life
 */
export function card(frame, life) {
  const { words, moment, event } = frame;
  const thread = moment.threads.get(life.id);
  // Its place is kept from the start, so that the other cards do not move when it appears.
  if (!thread) {
    return html`<article class="card future c${life.colour}" data-future=${life.name}>
      <header>${heading(frame, life)}</header>
      <p class="doing">${words.say("card.future")}</p>
    </article>`;
  }
  const why = reason(frame, thread);
  const scopes = thread.scopes ?? {};
  return html`<article
    class="card pane c${life.colour}"
    tabindex="0"
    aria-label=${words.say("card.label", { thread: thread.name, status: thread.status, reason: why })}
    aria-current=${event?.by === thread.id ? "step" : "false"}
    data-thread=${thread.name}
    data-thread-id=${thread.id}
    data-status=${thread.status}
    ?data-unnoticed=${failedUnnoticed(thread)}
  >
    <header>${heading(frame, life)}${statusPill(thread.status)}</header>
    <p class="doing">
      <span data-role="reason">${why}</span>
      <span class="facts">${position(frame, thread)} ${facts(frame, thread)}</span>
    </p>
    ${failure(frame, thread)}${output(frame, thread)}
    ${SCOPES.map((name) => (scopes[name] == null ? "" : scopeTree(frame, name, scopes[name], slotOf(thread.id, name), thread)))}
  </article>`;
}

/**
 * @param {Frame} frame
 * @param {Life} life
 */
function heading({ history }, { name }) {
  return html`<bdi class="name" title=${name}>${history.shortName(name)}</bdi>`;
}

/**
 * @param {Frame} frame
 * @param {Thread} thread
 */
function facts({ words, clock }, { role, priority, started, ended }) {
  return [
    role === "task" && words.say("card.task"),
    priority && priority !== "NORMAL" && words.say("card.priority", { priority }),
    started != null && (ended ?? clock) > started && words.duration((ended ?? clock) - started),
  ]
    .filter(Boolean)
    .map((fact) => html`<span>${fact}</span> `);
}

/**
 * @param {Frame} frame
 * @param {Thread} thread
 */
function position({ words, header, moment }, thread) {
  const place = moment.positions.get(thread.id);
  if (!place) return "";
  const { line, src } = place;
  const text = linesOf(header, src)[line - 1]?.trim() ?? "";
  const label = words.say(src ? "card.line.in" : "card.line", { line, source: header.sources[src]?.name });
  return html`<span data-line=${line} title=${text}>${label}</span>`;
}

/**
 * @param {Frame} frame
 * @param {Thread} thread
 */
function failure({ words }, thread) {
  const { error } = thread;
  if (!error) return "";
  const alarm = html`<p class="alarm" data-role="unnoticed">
    <b>${icon("warning")} ${words.say(thread.ended == null ? "card.failed" : "card.died")}</b>
    ${words.say("card.unnoticed")}
  </p>`;
  return html`<div class="failure" data-role="error">
    ${failedUnnoticed(thread) ? alarm : ""}
    <p><b>${words.say("card.error", error)}${error.line ? `, ${lineOf(words, error)}` : ""}</b></p>
    <p>${error.message}</p>
    ${error.hint ? html`<p><i>${error.hint}</i></p>` : ""}
  </div>`;
}

/**
 * @param {Frame} frame
 * @param {Thread} thread
 */
function output({ words, moment }, thread) {
  const text = moment.outputs.get(thread.id) ?? "";
  // Tag code writes its own indentation and blank lines, which a browser would not show either.
  const tail = text.slice(-OUTPUT_SHOWN).replace(/\s*\n\s*/g, "\n");
  if (!tail.trim()) return "";
  return html`<div class="output">
    <span>${words.say("card.output")}</span>
    <div tabindex="0"><samp data-role="output">${(text.length > OUTPUT_SHOWN ? "…" : "") + tail.trim()}</samp></div>
  </div>`;
}
