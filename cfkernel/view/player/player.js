/** Mounts the player: holds a run and its viewer, and draws every panel at the viewer's moment. */

/** @import { Finding, Frame, Header, Request, Trace, TraceEvent } from "./types.js" */

import { html, render } from "lit-html";
import { Heap } from "./heap.js";
import { History } from "./history.js";
import { command, isForNotebook } from "./keyboard.js";
import { Moment } from "./moment.js";
import { panes, snapshot } from "./panels/board.js";
import { controls } from "./panels/controls.js";
import { nextFinding } from "./panels/findings.js";
import { clickFor, moves, requestFor } from "./panels/moves.js";
import { replayLine } from "./panels/replay.js";
import { runState } from "./panels/run-state.js";
import { sentence } from "./panels/sentence.js";
import { Presentation } from "./present.js";
import { barsAround, followStep } from "./scrolling.js";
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
 * @property {boolean} [fixable] Whether the cell offers fixes.
 * @property {() => void} [onStop] Given only when a kernel stands behind the player.
 * @property {(request: Request) => void} [send] Given only when a kernel takes the learner's moves.
 * @property {(frame: Frame) => unknown} [above] Draws what comes before the run.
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
  #height = 0;
  /** What the panes last scrolled to, so that a viewer who scrolls them is left alone. */
  #followed = "";
  #header;
  #options;
  #words;
  #viewer;
  #transport;
  #shell;
  #presentation;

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
    this.#presentation = new Presentation(this.#shell, this.#words.say("player.label"), this.#leave);
    this.#draw();
    this.#resizes.observe(this.#shell.root);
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
    this.#viewer.findingsOpen = true;
    this.#viewer.finding =
      this.#header.findings?.findIndex((each) => each.kind === kind && each.moment === moment) ?? -1;
    this.seek(moment);
  }

  /** The number of the event on show. */
  get n() {
    return this.#history.events[this.#transport.step]?.n;
  }

  /** The fields of the run on show. */
  get header() {
    return this.#header;
  }

  focus() {
    this.#find(".player").focus({ preventScroll: true });
  }

  destroy() {
    this.#resizes.disconnect();
    // With a key, the player that replaces this one goes on presenting.
    if (!this.#options.key) this.#presentation.show(false);
    this.#presentation.release();
    cancelAnimationFrame(this.#frameRequest);
    clearTimeout(this.#playTimer);
    this.#shell.host.remove();
  }

  /** @param {() => unknown} edit */
  #change = (edit) => {
    const { findingsOpen } = this.#viewer;
    edit();
    this.#steered = true;
    remember(this.#options.key, this.#viewer);
    clearTimeout(this.#playTimer);
    this.#playTimer = 0;
    this.#draw();
    if (this.#viewer.findingsOpen && !findingsOpen) this.#reveal();
  };

  #leave = () => this.#change(() => (this.#viewer.presenting = false));

  /** @param {Request} request */
  #send = (request) => {
    this.#options.send?.(request);
    this.#reveal();
  };

  /** Scrolling a player that is taller than the window would only take the pressed button away. */
  #reveal() {
    const { host } = this.#shell;
    const fits = host.offsetHeight <= innerHeight - barsAround(host) + 1;
    if (fits && !this.#viewer.presenting) host.scrollIntoView({ block: "nearest" });
  }

  #drawSoon() {
    cancelAnimationFrame(this.#frameRequest);
    this.#frameRequest = requestAnimationFrame(() => this.#draw());
  }

  /** Out of sight, a player neither draws nor plays, and leaves the viewer to the one that shows. */
  #draw() {
    const { host, root } = this.#shell;
    if (!host.clientWidth) return;
    const appearing = !this.#width;
    if (appearing && !this.#steered) this.#takeOverViewer();
    const { presenting } = this.#viewer;
    const focused = presenting || (appearing ? this.#viewer.focused : this.#hasFocus);
    this.#presentation.show(presenting);
    const { scale } = this.#presentation;
    const width = root.clientWidth;
    const bars = presenting ? 0 : barsAround(host);
    if (width !== this.#width) this.#height = 0;
    this.#width = width;
    this.#moment.seek(this.#transport.step);
    root.style.setProperty("--bars", `${bars}px`);
    render(this.#template(this.#frame(), (innerHeight - bars) / scale), root);
    // A button that has gone, or is covered, must not hand the next key to the notebook.
    if (focused && !root.querySelector(":focus:not([inert] *, [data-turn]:not([data-ready]) > :last-child)"))
      this.focus();
    const showing = [this.#moment.step, this.#viewer.finding, this.#viewer.findingsOpen, width].join();
    if (showing !== this.#followed) followStep(root, scale);
    this.#followed = showing;
    // The player never shrinks, so that what is under it stays still during play.
    this.#height = Math.max(this.#height, root.offsetHeight);
    const tables = /** @type {HTMLElement | null} */ (root.querySelector(".resources"));
    tables?.style.setProperty("--least", `${tables.offsetHeight}px`);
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
    const event = this.#history.isSnapshot ? undefined : this.#history.events[since];
    return {
      words: this.#words,
      header: this.#header,
      history: this.#history,
      moment: this.#moment,
      heap: new Heap(this.#moment, event),
      event,
      since,
      clock: this.#transport.clock,
      viewer: this.#viewer,
      transport: this.#transport,
      change: this.#change,
      rearrange: (edit) => {
        this.#height = 0;
        this.#change(edit);
      },
      send: this.#options.send && this.#send,
      // The offer comes when the cell returns.
      fixable: Boolean(this.#options.fixable) && this.#header.state !== "running",
    };
  }

  /** After a move by hand, the sentence tells the step that was chosen, and not the last that came with it. */
  #latestDecision() {
    const before = this.#header.stepping?.moves?.since;
    const { step } = this.#moment;
    if (before == null || !this.#transport.following) return step;
    return Math.min(this.#history.stepAt("n", before) + 1, step);
  }

  /**
   * @param {Frame} frame
   * @param {number} room The height that the player may take.
   */
  #template(frame, room) {
    const { words, header, viewer, event } = frame;
    if (frame.history.isSnapshot) return snapshot(frame);
    return html`<section
      class="surface player"
      style="--tallest:${this.#height}px"
      tabindex="0"
      lang=${words.say("language")}
      aria-label=${words.say("player.label")}
      aria-description=${words.say("player.keys")}
      data-state=${header.state}
      data-n=${event?.n ?? ""}
      data-step=${frame.moment.step + 1}
      data-playing=${viewer.playing}
      data-presenting=${viewer.presenting}
      @keydown=${this.#onKey}
      @focusin=${this.#onFocus}
      @focusout=${this.#onFocus}
    >
      ${this.#options.above?.(frame)}
      <header class="headline">${sentence(frame)}${runState(frame, this.#options.onStop)}</header>
      ${controls(frame)}${moves(frame)}${this.#timeline.draw(frame, this.#width, room)}${panes(frame)}
      <footer class="footer">
        ${header.seed == null ? "" : html`<b data-role="seed">${words.say("player.seed", { seed: header.seed })}</b>`}
        <span class="hint" data-role="hint">${hint(frame)}</span>
        ${header.replay ? html`<span class="lead">${words.say("player.replay")}</span>${replayLine(words, header.replay)}` : ""}
      </footer>
    </section>`;
  }

  /** @param {KeyboardEvent} event */
  #onKey = (event) => {
    if (isForNotebook(event)) return;
    const frame = this.#frame();
    const { presenting } = this.#viewer;
    const action = (presenting && clickFor(event, frame)) || command(event, this.#transport, presenting);
    const request = requestFor(event, frame);
    if (action) this.#change(action);
    else if (presenting && event.key === "Escape") this.#leave();
    else if (request) frame.send?.(request);
    else if (event.key.toLowerCase() === "f") nextFinding(frame);
    // F5 is how a clicker starts its slides, and must not reload the page.
    else if (!presenting || event.key !== "F5") return;
    event.preventDefault();
  };

  /** `:focus-within` does not see into a modal dialog. */
  get #hasFocus() {
    return Boolean(this.#shell.host.shadowRoot?.activeElement);
  }

  /** Being replaced also takes the focus away, so look a moment later. */
  #onFocus = () => {
    const { host } = this.#shell;
    queueMicrotask(() => {
      if (host.clientWidth) this.#viewer.focused = this.#hasFocus;
    });
  };

  /** @param {string} selector */
  #find(selector) {
    return /** @type {HTMLElement} */ (this.#shell.root.querySelector(selector));
  }
}

/** @param {Frame} frame */
function hint({ words, header, viewer }) {
  const stepping = header.stepping?.moves;
  if (viewer.presenting) return words.say(stepping ? "step.clicker" : "player.clicker");
  return stepping ? words.say("step.keys") : "";
}
