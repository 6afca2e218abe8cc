/** One plain sentence that says what the current step did, and a note under it. */

/** @import { Frame, TraceEvent } from "../types.js" */

import { html } from "lit-html";
import { valueText } from "../wording.js";
import { clip } from "../words.js";
import { threadTag } from "./parts.js";

const TOO_SHORT_MS = 1000;
const LONG_SENTENCE = 62;

/** @param {Frame} frame */
export function sentence(frame) {
  const { words, event, transport, viewer } = frame;
  const text = event ? plainSentence(frame, event) : words.say("player.empty");
  const remark = note(frame);
  // A screen reader cannot keep up with a live run or with fast play.
  const hurried = transport.moving && (transport.following || viewer.speed > 1);
  return html`<div class="telling" aria-live=${hurried ? "off" : "polite"} aria-atomic="true">
    <p class="sentence ${text.length > LONG_SENTENCE ? "long" : ""}" data-role="sentence" title=${text}>
      ${event ? words.pieces(messageKey(frame, event), marked(frame, event)) : text}
    </p>
    <p class="note" data-role="note" ?data-filled=${remark}>${remark}</p>
  </div>`;
}

/**
 * @param {Frame} frame
 * @param {TraceEvent} event
 */
export function plainSentence(frame, event) {
  return frame.words.say(messageKey(frame, event), plain(frame, event));
}

/**
 * @param {Frame} frame
 * @param {TraceEvent} event
 */
function messageKey({ history }, { kind, args = {} }) {
  if (kind === "read" && args.value === null) return "event.read.nothing";
  if (kind === "lock" && args.from) return "event.lock.from";
  if (kind === "skip" && args.count) return "event.skip.count";
  if (kind === "spawn" && history.lives.get(args.thread)?.role === "task") return "event.spawn.task";
  return `event.${kind}`;
}

/**
 * @param {Frame} frame
 * @param {TraceEvent} event
 * @returns {Record<string, any>}
 */
function plain({ words, history, moment }, { by, args = {} }) {
  return {
    ...args,
    by: history.threadName(by),
    thread: history.threadName(args.thread),
    from: history.threadName(args.from),
    lock: history.lockName(args.lock),
    mode: words.say(`lock.${args.mode}`),
    ms: words.duration(args.ms ?? 0),
    count: words.number(args.count ?? 0),
    value: clip(valueText(args.value ?? null, moment), 48),
    text: clip(`"${(args.text ?? "").trim()}"`, 70),
  };
}

/**
 * @param {Frame} frame
 * @param {TraceEvent} event
 */
function marked(frame, event) {
  const args = plain(frame, event);
  for (const name of ["name", "value", "text", "function", "lock", "url"])
    args[name] = html`<code>${args[name]}</code>`;
  for (const name of ["thread", "from"]) args[name] = threadTag(frame, event.args?.[name]);
  return { ...args, by: threadTag(frame, event.by) };
}

/** @param {Frame} frame */
function note(frame) {
  const { words, event, header } = frame;
  const args = event?.args ?? {};
  if (invitesPlay(frame) && header.now < TOO_SHORT_MS) return words.say("player.too-short");
  if (event?.kind === "retry") return args.message;
  if (args.hides) return words.say("event.note.hides", args);
  return args.typed && args.value !== null ? words.say("event.note.typed", args) : "";
}

/** @param {Frame} frame */
export function invitesPlay({ transport, header, history }) {
  return transport.following && header.state === "ended" && history.last > 0;
}
