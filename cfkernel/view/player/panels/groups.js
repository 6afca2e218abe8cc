/** Too many threads for a card each: their names, grouped by what they are doing. */

/** @import { Frame, Thread } from "../types.js" */

import { html } from "lit-html";
import { repeat } from "lit-html/directives/repeat.js";
import { failedUnnoticed, reason } from "../wording.js";
import { statusPill } from "./card.js";
import { firstOf } from "./parts.js";

const NAMES_AT_FIRST = 16;
const ORDER = ["TERMINATED", "RUNNING", "WAITING", "NOT_STARTED", "COMPLETED"];

/** @param {Frame} frame */
export function groups(frame) {
  const { words, moment } = frame;
  /** @type {Map<string, Thread[]>} */
  const grouped = new Map();
  let count = 0;
  for (const thread of moment.threads.values()) {
    if (thread.role === "page") continue;
    const name = `${ORDER.indexOf(thread.status)} ${activity(thread)}`;
    if (!grouped.get(name)?.push(thread)) grouped.set(name, [thread]);
    count++;
  }
  const title = words.say("group.title", { count: words.number(count) });
  return html`<section class="pane groups" tabindex="0" aria-label=${title}>
    <header>${title} <span class="quiet">${words.say("group.help")}</span></header>
    ${repeat(
      [...grouped].sort(([a], [b]) => (a < b ? -1 : 1)),
      ([name]) => name,
      ([name, threads]) => group(frame, name, threads),
    )}
  </section>`;
}

/**
 * @param {Thread} thread
 * @returns The key of its group's message.
 */
function activity(thread) {
  if (failedUnnoticed(thread)) return "group.unnoticed";
  if (thread.stopped) return "reason.stopped";
  if (thread.wait) return `group.${thread.wait.kind}`;
  if (thread.status === "TERMINATED") return thread.error ? "reason.failed" : "reason.terminated";
  if (thread.status === "COMPLETED") return "reason.completed";
  return thread.status === "NOT_STARTED" ? "reason.queued" : "group.ready";
}

/**
 * @param {Frame} frame
 * @param {string} name
 * @param {Thread[]} threads
 */
function group(frame, name, threads) {
  const { words } = frame;
  const [first] = threads;
  const [shown, more] = firstOf(frame, name, threads, NAMES_AT_FIRST);
  return html`<div
    class="group"
    data-group=${first.status}
    data-count=${threads.length}
    ?data-unnoticed=${failedUnnoticed(first)}
  >
    <p><b>${words.number(threads.length)}</b> ${statusPill(first.status)} ${words.say(activity(first))}</p>
    <div class="names">
      ${repeat(
        shown,
        ({ id }) => id,
        (thread) => chip(frame, thread),
      )}${more}
    </div>
  </div>`;
}

/**
 * @param {Frame} frame
 * @param {Thread} thread
 */
function chip(frame, thread) {
  const { viewer, history, rearrange } = frame;
  const { id, name } = thread;
  return html`<button
    class="chip c${history.lives.get(id)?.colour}"
    data-chip=${name}
    title="${name}: ${reason(frame, thread)}"
    aria-pressed=${viewer.pinned.has(id)}
    @click=${() => rearrange(() => viewer.pinned.delete(id) || viewer.pinned.add(id))}
  >
    ${history.shortName(name)}
  </button>`;
}
