/** The two axes: they turn a step into a position, and a position back into a moment. */

/** @import { Frame } from "../types.js" */

import { lastAtMost } from "../history.js";

/**
 * @typedef {object} Scale
 * @property {(step: number) => number} x
 * @property {number} present Where a span that has not ended reaches.
 * @property {number} stepWidth 0 on the time axis.
 * @property {{x: number, label: string}[]} ticks
 * @property {{left: number, right: number, label: string}[]} gaps Long waits, drawn shorter than they are.
 * @property {(frame: Frame) => number} cursor
 * @property {(x: number) => [step: number, time: number | null]} momentAt
 */

/** Room at each end for a mark that is centred on its step. */
export const MARGIN = 19;
const TICK_SPACING = 90;
const LONG_GAP_MS = 3000;
const GAP_DOMINANCE = 5;
/** A run shorter than this has nothing to show on the time axis. */
export const LEAST_TIMED_MS = 10;

/**
 * @param {Frame} frame
 * @param {number} width
 * @param {number} first The first step in view.
 * @param {number} count How many are in view.
 * @returns {Scale}
 */
export function stepScale({ history, words }, width, first, count) {
  const stepWidth = (width - 2 * MARGIN) / Math.max(count - 1, 1);
  /** @param {number} step */
  const x = (step) => MARGIN + (step - first) * stepWidth;
  const every = Math.max(roundInterval(TICK_SPACING / 2 / stepWidth), 1);
  const ticks = multiples(every, first + 1, first + count).map((n) => ({ x: x(n - 1), label: words.number(n) }));
  return {
    x,
    present: x(history.last),
    stepWidth,
    ticks,
    gaps: [],
    cursor: ({ moment }) => x(moment.step),
    momentAt: (position) => [first + Math.round((position - MARGIN) / stepWidth), null],
  };
}

/**
 * @param {Frame} frame
 * @param {number} width
 * @returns {Scale}
 */
export function timeScale(frame, width) {
  const { history, header, words } = frame;
  const times = [...new Set([0, ...history.events.map(({ at }) => Math.max(at, 0)), header.now, horizon(frame)])];
  times.sort((a, b) => a - b);
  const { pieces, length } = squeeze(times);
  const pixels = (width - 2 * MARGIN) / length;
  /** @param {number} time */
  const place = (time) => {
    const { from, start, rate } = pieces[lastAtMost(pieces, (piece) => piece.from, time)];
    return MARGIN + (start + (time - from) * rate) * pixels;
  };
  const every = roundInterval(TICK_SPACING / pixels);
  return {
    x: (step) => place(history.events[step].at),
    present: place(header.now),
    stepWidth: 0,
    ticks: pieces
      .flatMap(({ from, to, rate }) => (rate === 1 ? multiples(every, from, to) : []))
      .map((time) => ({ x: place(time), label: time ? words.duration(time) : "0" }))
      .filter(({ label }, index, ticks) => label !== ticks[index - 1]?.label),
    gaps: pieces
      .filter(({ rate }) => rate < 1)
      .map(({ from, to }) => ({
        left: place(from),
        right: place(to),
        label: words.say("timeline.gap", { time: words.duration(to - from) }),
      })),
    cursor: ({ clock }) => place(clock),
    momentAt(position) {
      const offset = (position - MARGIN) / pixels;
      const { from, start, rate } = pieces[lastAtMost(pieces, (piece) => piece.start, offset)];
      const time = from + (offset - start) / rate;
      if (time <= 0) return [0, null];
      return time >= header.now ? [Infinity, null] : [history.stepAt("at", time), time];
    },
  };
}

/**
 * A live axis reaches to the timers that are about to fire, so that bars grow instead of the axis shrinking.
 * @param {Frame} frame
 */
function horizon({ history, header, transport }) {
  let furthest = header.now;
  for (const { spans, end } of transport.live ? history.lives.values() : []) {
    const until = end === null && spans.at(-1)?.wait?.until;
    if (until && until - header.now <= LONG_GAP_MS) furthest = Math.max(furthest, until);
  }
  return furthest;
}

/**
 * Cuts the axis into pieces. A long gap between events is squeezed only when it would dwarf all the rest, since
 * the lengths of waits are otherwise what the axis is there to compare.
 * @param {number[]} times Rising from 0.
 */
function squeeze(times) {
  const total = times[times.length - 1] || 1;
  const gaps = times.slice(1).map((to, index) => ({ from: times[index], to, ms: to - times[index] }));
  const longest = gaps.filter(({ ms }) => ms > LONG_GAP_MS).sort((a, b) => b.ms - a.ms);
  let rest = total;
  const count = 1 + longest.findIndex(({ ms }) => (rest -= ms) >= LEAST_TIMED_MS && ms > rest * GAP_DOMINANCE);
  // One rate for all, so that squeezed gaps still compare. Together they take a third of the axis, or else half.
  const rate = (count === 1 ? rest / 2 : rest) / (total - rest);
  const pieces = [];
  let [from, start] = [0, 0];
  for (const gap of longest.slice(0, count).sort((a, b) => a.from - b.from)) {
    pieces.push({ from, to: gap.from, start, rate: 1 });
    start += gap.from - from;
    pieces.push({ from: gap.from, to: gap.to, start, rate });
    start += gap.ms * rate;
    from = gap.to;
  }
  pieces.push({ from, to: total, start, rate: 1 });
  return { pieces, length: start + total - from };
}

/**
 * The smallest of 1, 2, 5, 10, 20... (or 0.5, 0.2...) that is at least `least`.
 * @param {number} least
 */
function roundInterval(least) {
  const power = 10 ** Math.floor(Math.log10(least));
  return power * ([1, 2, 5].find((factor) => factor * power >= least) ?? 10);
}

/**
 * @param {number} interval
 * @param {number} from
 * @param {number} to
 */
function multiples(interval, from, to) {
  const first = Math.ceil(from / interval);
  return Array.from({ length: Math.floor(to / interval) - first + 1 }, (_, index) => (first + index) * interval);
}
