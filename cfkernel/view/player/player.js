/** Mounts the player: holds a run and its viewer, and draws every panel at the viewer's moment. */

/** @import { Finding, Frame, Header, Request, Trace, TraceEvent } from "./types.js" */

import { html, render } from "lit-html";
import { Heap } from "./heap.js";
import { History } from "./history.js";
import { command, isForNotebook } from "./keyboard.js";
import { Moment } from "./moment.js";
import { board, snapshot } from "./panels/board.js";
import { controls } from "./panels/controls.js";
import { findings, nextFinding } from "./panels/findings.js";
import { moves, requestFor } from "./panels/moves.js";
import { replayLine } from "./panels/replay.js";
import { runState } from "./panels/run-state.js";
import { sentence } from "./panels/sentence.js";
import { revealCurrentLine, source } from "./panels/source.js";
import { createShell } from "./shell.js";
import { Timeline } from "./timeline/timeline.js";
import { Transport } from "./transport.js";
import { recall, remember } from "./viewer.js";
import { withPageNamed } from "./wording.js";
import { Words } from "./words.js";

/**
 * @typedef {object} Options
 * @property {Record<string, string>} messages The catalogue.
 * @property {string | null} [key] A player opens where the last one with this key was.
 * @property {() => void} [onStop] Given only when a kernel stands behind the player.
 * @property {(request: Request) => void} [send] Given only when a kernel takes the learner's moves.
 */

/**
 * @param {HTMLElement} parent
 * @param {Trace} trace
 * @param {Options} options
 */
export function mount(parent, trace, options) {
  return new Player(parent, trace, options);
}

export class Player {
  #history = new History();
  #moment = new Moment(this.#history.events);
  #timeline = new Timeline();
  #resizes = new ResizeObserver(() => this.#drawSoon());
  #frameRequest = 0;
  #playTimer = 0;
  #width = 0;
  #steered = false;
  #boardHeight = 0;
  #header;
  #options;
  #words;
  #viewer;
  #transport;
  #shell;

  /**
   * @param {HTMLElement} parent
   * @param {Trace} trace
   * @param {Options} options
   */
  constructor(parent, { events, ...header }, options) {
    this.#header = header;
    this.#options = options;
    this.#words = new Words(options.messages);
    this.#viewer = recall(options.key);
    this.#transport = new Transport(this.#history, header, this.#viewer, Boolean(options.onStop));
    this.#history.append(withPageNamed(this.#words, events));
    this.#shell = createShell(parent, "player");
    this.#draw();
    this.#resizes.observe(this.#shell.host);
  }

  /**
   * Add events, and replace the given fields of the trace.
   * @param {TraceEvent[]} events
   * @param {Partial<Header>} header
   */
  append(events, header = {}) {
    this.#history.append(withPageNamed(this.#words, events));
    Object.assign(this.#header, header);
    this.#drawSoon();
  }

  /**
   * Pause on the event numbered `n`, or on the last one before it.
   * @param {number} n
   */
  seek(n) {
    this.#change(() => this.#transport.seek(this.#history.stepAt("n", n)));
  }

  /**
   * Show another run of the same code, at its end.
   * @param {Trace} trace
   */
  replace({ events, ...header }) {
    this.#history = new History(withPageNamed(this.#words, events));
    this.#moment = new Moment(this.#history.events);
    this.#timeline = new Timeline();
    this.#header = header;
    this.#transport = new Transport(this.#history, header, this.#viewer, false);
    this.#viewer.finding = -1;
    this.seek(Infinity);
  }

  /** @param {Finding} finding */
  showFinding({ kind, moment }) {
    this.#viewer.finding =
      this.#header.findings?.findIndex((each) => each.kind === kind && each.moment === moment) ?? -1;
    this.seek(moment);
  }

  /** The number of the event on show. */
  get n() {
    return this.#history.events[this.#transport.step]?.n;
  }

  focus() {
    this.#find(".player").focus({ preventScroll: true });
  }

  destroy() {
    this.#resizes.disconnect();
    cancelAnimationFrame(this.#frameRequest);
    clearTimeout(this.#playTimer);
    this.#shell.host.remove();
  }

  /** @param {() => unknown} edit */
  #change = (edit) => {
    edit();
    this.#steered = true;
    remember(this.#options.key, this.#viewer);
    clearTimeout(this.#playTimer);
    this.#playTimer = 0;
    this.#draw();
  };

  #drawSoon() {
    cancelAnimationFrame(this.#frameRequest);
    this.#frameRequest = requestAnimationFrame(() => this.#draw());
  }

  /** Out of sight, a player neither draws nor plays, and leaves the viewer to the one that shows. */
  #draw() {
    const { host, root } = this.#shell;
    const width = host.clientWidth;
    if (!width) return;
    const appearing = !this.#width;
    if (appearing && !this.#steered) this.#takeOverViewer();
    if (width !== this.#width) this.#boardHeight = 0;
    this.#width = width;
    this.#moment.seek(this.#transport.step);
    const focused = appearing ? this.#viewer.focused : host.matches(":focus-within");
    render(this.#template(this.#frame()), root);
    // A button that has gone, or is covered, must not hand the next key to the notebook.
    if (focused && !root.querySelector(":focus:not([inert] *, [data-turn]:not([data-ready]) > :last-child)"))
      this.focus();
    revealCurrentLine(root);
    // The cards' area never shrinks, so that what is under it stays still during play.
    this.#boardHeight = Math.max(this.#boardHeight, this.#find(".board").offsetHeight);
    this.#viewer.height = host.offsetHeight;
    if (this.#viewer.playing) this.#playTimer ||= setTimeout(this.#tick, this.#transport.interval);
  }

  #takeOverViewer() {
    Object.assign(this.#viewer, recall(this.#options.key));
    remember(this.#options.key, this.#viewer);
  }

  /** A notebook removes a saved output without a word. The timer then lapses, and nothing holds the player. */
  #tick = () => {
    this.#playTimer = 0;
    if (!this.#shell.host.clientWidth) return;
    this.#transport.tick();
    this.#draw();
  };

  /** @returns {Frame} */
  #frame() {
    const since = this.#latestDecision();
    return {
      words: this.#words,
      header: this.#header,
      history: this.#history,
      moment: this.#moment,
      heap: new Heap(this.#moment),
      event: this.#history.isSnapshot ? undefined : this.#history.events[since],
      since,
      clock: this.#transport.clock,
      viewer: this.#viewer,
      transport: this.#transport,
      change: this.#change,
      rearrange: (edit) => {
        this.#boardHeight = 0;
        this.#change(edit);
      },
      reveal: (selector) => this.#find(selector).scrollIntoView({ block: "nearest" }),
      send: this.#options.send,
    };
  }

  /** After a move by hand, the sentence tells the step that was chosen, and not the last that came with it. */
  #latestDecision() {
    const before = this.#header.stepping?.moves?.since;
    const { step } = this.#moment;
    if (before == null || !this.#transport.following) return step;
    return Math.min(this.#history.stepAt("n", before) + 1, step);
  }

  /** @param {Frame} frame */
  #template(frame) {
    const { words, header, viewer, event } = frame;
    if (frame.history.isSnapshot) return snapshot(frame);
    return html`<section
      class="surface player"
      tabindex="0"
      lang=${words.say("language")}
      aria-label=${words.say("player.label")}
      aria-description=${words.say("player.keys")}
      data-state=${header.state}
      data-n=${event?.n ?? ""}
      data-step=${frame.moment.step + 1}
      data-playing=${viewer.playing}
      @keydown=${this.#onKey}
      @focusin=${this.#onFocus}
      @focusout=${this.#onFocus}
    >
      <header class="headline">${sentence(frame)}${runState(frame, this.#options.onStop)}</header>
      ${moves(frame)}${controls(frame)}${this.#timeline.draw(frame, this.#width)}
      <div style="min-height:${this.#boardHeight}px">${board(frame)}</div>
      ${source(frame, this.#width)}${findings(frame)}
      <footer class="footer">
        ${header.seed == null ? "" : html`<b data-role="seed">${words.say("player.seed", { seed: header.seed })}</b>`}
        ${header.replay ? html`<span>${words.say("player.replay")}</span>${replayLine(words, header.replay)}` : ""}
      </footer>
    </section>`;
  }

  /** @param {KeyboardEvent} event */
  #onKey = (event) => {
    if (isForNotebook(event)) return;
    const frame = this.#frame();
    const action = command(event, this.#transport);
    const request = requestFor(event, frame);
    if (action) this.#change(action);
    else if (request) frame.send?.(request);
    else if (event.key.toLowerCase() === "f") nextFinding(frame);
    else return;
    event.preventDefault();
  };

  /** Being replaced also takes the focus away, so look a moment later. */
  #onFocus = () => {
    const { host } = this.#shell;
    queueMicrotask(() => {
      if (host.clientWidth) this.#viewer.focused = host.matches(":focus-within");
    });
  };

  /** @param {string} selector */
  #find(selector) {
    return /** @type {HTMLElement} */ (this.#shell.root.querySelector(selector));
  }
}
