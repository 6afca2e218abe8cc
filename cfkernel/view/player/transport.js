/** Play, pause, step and seek: the rules that move the viewer through a run. */

/** @import { Header } from "./types.js" */
/** @import { History } from "./history.js" */
/** @import { Viewer } from "./viewer.js" */

const STEP_MS = 500;
const SPEEDS = [1, 4, 16];

export class Transport {
  #history;
  #header;
  #viewer;
  #hasKernel;

  /**
   * @param {History} history
   * @param {Header} header
   * @param {Viewer} viewer
   * @param {boolean} hasKernel
   */
  constructor(history, header, viewer, hasKernel) {
    this.#history = history;
    this.#header = header;
    this.#viewer = viewer;
    this.#hasKernel = hasKernel;
  }

  /** Whether more events are on their way. */
  get live() {
    return this.#hasKernel && (this.#header.state === "running" || this.#header.state === "background");
  }

  get following() {
    return this.#viewer.step === null;
  }

  get moving() {
    return this.#viewer.playing || (this.live && this.following);
  }

  get step() {
    return Math.min(this.#viewer.step ?? Infinity, this.#history.last);
  }

  get clock() {
    return this.following ? this.#header.now : (this.#viewer.time ?? this.#history.events[this.step]?.at ?? 0);
  }

  get interval() {
    return STEP_MS / this.#viewer.speed;
  }

  /**
   * Pause on a step. The last step follows the end, unless `time` holds the clock.
   * @param {number} step
   * @param {number | null} time
   */
  seek(step, time = null) {
    this.#viewer.playing = false;
    this.#place(step, time);
  }

  toggle() {
    if (this.moving) return this.seek(this.step, this.clock);
    if (this.step === this.#history.last) this.#place(this.live ? Infinity : 0);
    this.#viewer.playing = !this.following;
  }

  tick() {
    this.#place(this.step + 1);
    this.#viewer.playing = !this.following;
  }

  nextSpeed() {
    this.#viewer.speed = SPEEDS[(SPEEDS.indexOf(this.#viewer.speed) + 1) % SPEEDS.length];
  }

  /**
   * @param {number} step
   * @param {number | null} time
   */
  #place(step, time = null) {
    const { last } = this.#history;
    const follows = last < 0 || (step >= last && time === null);
    this.#viewer.step = follows ? null : Math.max(step, 0);
    this.#viewer.time = time;
  }
}
