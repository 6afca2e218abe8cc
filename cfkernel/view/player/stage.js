/** Shows one recording: live while its kernel answers, and with no control that needs a kernel while none does. */

/** @import { Message } from "./channels.js" */
/** @import { Options, Player } from "./player.js" */
/** @import { mountSearch } from "./search.js" */
/** @import { mountTally } from "./tally.js" */
/** @import { Header, Trace, TraceEvent } from "./types.js" */

import { linkTo, listen } from "./channels.js";
import { unpack } from "./unpack.js";

/**
 * @typedef {{channel: string, key: string, seen?: number}} Live
 * @typedef {{trace?: Trace, search?: Parameters<typeof mountSearch>[1], tally?: any, live?: Live | null, fixable?: boolean}} Content
 * @typedef {Player | ReturnType<typeof mountSearch | typeof mountTally> | undefined} View
 * @typedef {(content: Content, parent: HTMLElement, options: Options) => View} Mount
 * @typedef {{start: number, events: TraceEvent[], header: Partial<Header>}} Batch
 */

export class Stage {
  /** @type {Content} */
  #content = {};
  /** @type {View} */
  #view;
  /** Where the kernel was, for as long as it has not closed this output. @type {Live | null} */
  #live = null;
  /** @type {string | undefined} */
  #key;
  #connected = false;
  /** Batches that begin past the end of the trace, until a recording fills the gap. @type {Batch[]} */
  #early = [];
  /** Messages wait for a packed one that came before them. @type {Promise<void> | null} */
  #unpacking = null;
  #destroyed = false;
  #fault = document.createElement("div");
  #stopListening = listen(this);
  #parent;
  #mount;
  #messages;

  /**
   * @param {HTMLElement} parent
   * @param {Mount} mount
   * @param {Record<string, string>} messages
   */
  constructor(parent, mount, messages) {
    this.#parent = parent;
    this.#mount = mount;
    this.#messages = messages;
  }

  /**
   * Takes the output's recording, at first and whenever the kernel has renewed it.
   * @param {Content} content
   */
  record(content) {
    const { trace, live = null } = content;
    if (!this.#view) {
      [this.#content, this.#live, this.#key] = [content, live, live?.key];
      this.#connect();
    } else if (trace && !trace.stepping && (live || this.#leadsTo(trace))) {
      const { events, ...header } = trace;
      for (const batch of [{ start: 0, events, header }, ...this.#early.splice(0)]) this.#append(batch);
    } else if (!live || !this.#connected) {
      this.#content = content;
      this.#live &&= live;
      this.#connect();
    }
  }

  /**
   * @param {string} channel
   * @param {Message} message
   */
  hear(channel, message) {
    if (channel !== this.#live?.channel || (message.key && message.key !== this.#key)) return;
    if (!message.packed && !this.#unpacking) return this.#take(message);
    const turn = (this.#unpacking ?? Promise.resolve())
      .then(async () => {
        const whole = message.packed ? JSON.parse(await unpack(message.packed)) : message;
        if (!this.#destroyed) this.#take(whole);
      })
      .catch(reportError)
      .then(() => {
        if (this.#unpacking === turn) this.#unpacking = null;
      });
    this.#unpacking = turn;
  }

  /** @param {Message} message */
  #take(message) {
    const { type } = message;
    if (type === "closed") this.#live = null;
    if (type === "batch") this.#append(/** @type {Message & Batch} */ (message));
    else if (type === "shown" || type === "missed") this.#answer(message);
    else if (type === "fault") this.#fault.textContent = message.text;
    else if (type === "connected" && this.#connected) this.#greet();
    else if (this.#connected !== Boolean(this.#link) && !this.#finished) this.#connect();
  }

  destroy() {
    this.#destroyed = true;
    this.#stopListening();
    this.#view?.destroy();
  }

  get #link() {
    return this.#live && linkTo(this.#live.channel);
  }

  /** The player of a run that has ended offers nothing that needs the kernel, so it can stay. */
  get #finished() {
    const { trace } = this.#content;
    return trace && !trace.stepping && (trace.state === "ended" || trace.state === "interrupted");
  }

  #send = (/** @type {Message} */ request) => this.#link?.send({ ...request, key: this.#key });

  #connect() {
    this.#connected = Boolean(this.#link);
    this.#draw();
    this.#greet();
  }

  #greet() {
    this.#send({ type: "hello", seen: this.#live?.seen ?? this.#content.trace?.events.length });
  }

  #draw() {
    const { trace, search, fixable } = this.#content;
    /** @type {Options} */
    const options = { messages: this.#messages, key: search ? null : this.#key, fixable };
    let content = this.#content;
    if (!this.#connected) content = withoutMoves(content);
    else if (search || trace?.stepping) options.send = this.#send;
    else options.onStop = () => this.#send({ type: "stop" });
    this.#view?.destroy();
    this.#fault.textContent = "";
    this.#parent.replaceChildren(this.#fault);
    this.#view = this.#mount(content, this.#parent, options);
  }

  /**
   * Not so when a credential has come to light, and is masked in earlier events too.
   * @param {Trace} trace
   */
  #leadsTo({ events }) {
    const held = this.#content.trace?.events ?? [];
    return JSON.stringify(held) === JSON.stringify(events.slice(0, held.length));
  }

  /** @param {Batch} batch */
  #append(batch) {
    const { trace } = this.#content;
    if (!trace) return;
    const { start, events, header } = batch;
    const held = trace.events.length;
    if (start > held) return void this.#early.push(batch);
    // A recording takes a moment to unpack, in which newer batches may come.
    if (start + events.length < held || (header.now ?? Infinity) < trace.now) return;
    const fresh = events.slice(held - start);
    for (const event of fresh) trace.events.push(event);
    Object.assign(trace, header);
    /** @type {Player} */ (this.#view).append(fresh, header);
  }

  /** @param {Message} message */
  #answer({ type, seen, shown }) {
    const { search } = this.#content;
    Object.assign(this.#live ?? {}, { seen });
    if (!search) this.#content.trace = shown.trace;
    else if (shown?.trace.stepping) search.takenOver = shown;
    this.#fault.textContent = "";
    if (type === "missed" || !this.#view) this.#draw();
    else if ("show" in this.#view) this.#view.show(shown);
    else /** @type {Player} */ (this.#view).replace(shown.trace);
  }
}

/**
 * @param {Content} content
 * @returns {Content}
 */
function withoutMoves(content) {
  const { trace, search } = content;
  /** @param {Trace} run */
  const played = (run) => (run.stepping ? { ...run, stepping: { ...run.stepping, moves: undefined } } : run);
  if (trace) return { trace: played(trace) };
  if (!search?.takenOver?.trace) return content;
  return { search: { ...search, takenOver: { ...search.takenOver, trace: played(search.takenOver.trace) } } };
}
