/** Reasons and values as short plain text. `../wording.py` says the same in the static views. */

/** @import { Frame, ObjectId, Thread, TraceEvent, Value, Wait } from "./types.js" */
/** @import { Moment } from "./moment.js" */
/** @import { Words } from "./words.js" */

const ENTRIES_LISTED = 4;

/**
 * A trace calls the page `page` in every language. This gives the events with the page's name in the reader's.
 * @param {Words} words
 * @param {TraceEvent[]} events
 * @returns {TraceEvent[]}
 */
export function withPageNamed(words, events) {
  const name = words.say("player.page");
  return events.map((event) => ({
    ...event,
    changes: event.changes?.map((change) => {
      const [kind, id, fields] = change;
      return kind === "thread" && fields.role === "page" && fields.name === "page"
        ? [kind, id, { ...fields, name }]
        : change;
    }),
  }));
}

/**
 * The page's own error is never unnoticed: it is the cell's error.
 * @param {Thread} thread
 */
export function failedUnnoticed(thread) {
  return Boolean(thread.error) && !thread.noticed && thread.role !== "page";
}

/**
 * What the thread is really doing, which Lucee's status does not tell.
 * @param {Frame} frame
 * @param {Thread} thread
 */
export function reason(frame, thread) {
  const { words, event } = frame;
  if (thread.stopped) return words.say("reason.stopped");
  if (thread.wait) return waitReason(frame, thread.wait);
  if (thread.status === "COMPLETED") return words.say("reason.completed");
  if (thread.status === "TERMINATED") return words.say(thread.error ? "reason.failed" : "reason.terminated");
  if (thread.attempt) return words.say("reason.attempt", { attempt: thread.attempt[0], of: thread.attempt[1] });
  if (thread.status === "NOT_STARTED") return words.say("reason.queued");
  return words.say(event?.by === thread.id ? "reason.acting" : "reason.ready");
}

/**
 * @param {Frame} frame
 * @param {Wait} wait
 */
function waitReason({ words, history, moment, clock }, wait) {
  const left = wait.until == null ? null : wait.until - clock;
  const time = words.duration(left ?? 0);
  switch (wait.kind) {
    case "sleep":
      return words.say(left && left > 0 ? "reason.sleep" : "reason.sleep.due", { time });
    case "join":
    case "terminate": {
      const text = words.say(`reason.${wait.kind}`, { thread: history.threadName(wait.thread) });
      return left === null ? text : words.say("reason.timeout", { reason: text, time });
    }
    case "sync": {
      const text = words.say(`reason.sync.${wait.for}`, { ...wait });
      return left === null ? text : words.say("reason.timeout", { reason: text, time });
    }
    case "lock": {
      const { holders = [], more_holders } = moment.locks.get(wait.lock ?? "") ?? {};
      const names = holders.map((id) => history.threadName(id));
      const args = { lock: history.lockName(wait.lock), holders: words.list(names, more_holders) };
      return words.say(holders.length ? "reason.lock.held" : "reason.lock", args);
    }
    default:
      return words.say(`reason.${wait.kind}`, { ...wait, time });
  }
}

/**
 * @param {Value | undefined} value
 * @returns {ObjectId | undefined}
 */
export function refOf(value) {
  return value && typeof value === "object" && "ref" in value ? value.ref : undefined;
}

/**
 * A value as CFML would write it. `depth` bounds the nesting, and so ends cycles too.
 * @param {Value} value
 * @param {Moment} moment
 * @returns {string}
 */
export function valueText(value, moment, depth = 1) {
  if (typeof value === "string") return `"${value}"`;
  if (value === null || typeof value !== "object") return String(value);
  if ("text" in value) return value.text;
  const { type, title, entries, size } = moment.object(value.ref);
  const parts = [];
  for (const [key, entry] of depth > 0 ? moment.entries(value.ref).slice(0, ENTRIES_LISTED) : []) {
    parts.push((type === "array" ? "" : `${key}: `) + valueText(entry.value, moment, depth - 1));
  }
  if (parts.length < Math.max(entries.size, size)) parts.push("…");
  const listed = parts.join(", ");
  return type === "array" ? `[${listed}]` : `${title ? `${title} ` : ""}{${listed}}`;
}
