/** A page's handle on the engine. docs/hosts.md describes it. */

/** @import { Files, Listener, Message, News, Order, Progress, Reason } from "./types.js" */

import en from "../../cfkernel/messages/engine.en.json";
import ms from "../../cfkernel/messages/engine.ms.json";
import { Listeners } from "./listeners.js";
import { endingOf, isCell, message } from "./messages.js";
import { newTicket, revoke } from "./stop.js";

// A restart loses the variables, so a slow computer gets long enough to tidy up after a crowd of threads.
const STUCK_MS = 15_000;

/**
 * @typedef {object} Options
 * @property {string | URL} base The site's folder that holds `worker.js`, ending in a slash.
 * @property {string} [language]
 * @property {string} [folder] The notebook's, among the files that are handed in.
 * @property {Listener} [onMessage]
 * @property {(progress: Progress) => void} [onProgress]
 * @property {(death: {reason: Reason, text: string}) => void} [onDied]
 */

/**
 * @typedef {object} Job
 * @property {Order} order
 * @property {(reply: Message | null) => void} resolve
 * @property {Message} [request]
 * @property {Listener} [onMessage]
 * @property {Message} [reply]
 */

export class Engine {
  /** @type {Promise<void>} */
  ready = Promise.resolve();
  #options;
  #notebook;
  /** @type {Files} */
  #files = {};
  /** @type {Worker | undefined} */
  #worker;
  /** @type {Job[]} */
  #queue = [];
  /** @type {Job | undefined} */
  #running;
  #loaded = false;
  #listeners = new Listeners();
  /** @type {ReturnType<typeof setTimeout> | undefined} */
  #patience;

  /** @param {Options} options */
  constructor(options) {
    this.#options = options;
    this.#notebook = { language: options.language ?? "en", folder: options.folder ?? "" };
    this.#start();
  }

  /**
   * Resolves with the reply, if its type has one, once the kernel is idle again.
   * @param {Message} request
   * @param {Listener} [onMessage] Gets the answers to this request, and later changes to its outputs.
   */
  send(request, onMessage) {
    return this.#enqueue({ order: { request: JSON.stringify({ ...request, buffers: [] }) }, request, onMessage });
  }

  /**
   * @param {string} type
   * @param {object} content
   * @param {{metadata?: object, onMessage?: Listener}} [more]
   */
  request(type, content, { metadata, onMessage } = {}) {
    return this.send(message("shell", type, content, { metadata }), onMessage);
  }

  /**
   * @param {string} code
   * @param {{cellId?: string, onMessage?: Listener}} [more] With no cell, the outputs have no channel.
   */
  execute(code, { cellId, onMessage } = {}) {
    return this.request("execute_request", { code }, { metadata: { cellId }, onMessage });
  }

  /** @param {Files} files */
  putFiles(files) {
    Object.assign(this.#files, files);
    return this.#enqueue({ order: { files } });
  }

  /** Stops the running cell, and drops those that wait. */
  interrupt() {
    const ticket = this.#running?.order.stop;
    if (ticket) revoke(ticket);
    if (this.#running && this.#loaded) this.#patience ??= setTimeout(() => this.#die("stuck"), STUCK_MS);
    this.#dropCells();
  }

  /**
   * Begins a fresh notebook, without loading Python again.
   * @param {{language?: string, folder?: string}} [changes]
   */
  reset(changes) {
    this.#notebook = { ...this.#notebook, ...changes };
    return this.#enqueue({ order: { fresh: this.#notebook } });
  }

  /** @param {{language?: string, folder?: string}} [changes] */
  restart(changes) {
    this.#notebook = { ...this.#notebook, ...changes };
    this.dispose();
    this.#start();
    return this.ready;
  }

  dispose() {
    this.#end();
  }

  #start() {
    const worker = new Worker(new URL("worker.js", new URL(this.#options.base, location.href)), { type: "module" });
    worker.onmessage = ({ data }) => worker === this.#worker && this.#hear(data);
    // An error that Python outlives arrives here too, so only one during loading is the end.
    worker.onerror = () => worker === this.#worker && !this.#loaded && this.#die("load");
    this.#worker = worker;
    this.#loaded = false;
    this.ready = this.#enqueue({ order: { fresh: this.#notebook, files: this.#files } }).then(() => {
      if (worker !== this.#worker) throw new Error(this.#sentence("load"));
    });
    // Not every page waits for it.
    this.ready.catch(() => {});
  }

  /**
   * @param {Omit<Job, "resolve">} job
   * @returns {Promise<Message | null>}
   */
  #enqueue(job) {
    return new Promise((resolve) => {
      if (!this.#worker) return this.#abandon({ ...job, resolve }, this.#sentence("load"));
      this.#queue.push({ ...job, resolve });
      this.#next();
    });
  }

  #next() {
    if (this.#running || !this.#worker) return;
    const job = (this.#running = this.#queue.shift());
    if (!job) return;
    if (job.request && job.onMessage) this.#listeners.add(job.request, job.onMessage);
    if (isCell(job.request)) job.order.stop = newTicket();
    this.#worker.postMessage(job.order);
  }

  /** @param {News} news */
  #hear({ progress, message, done, fault }) {
    if (progress) this.#options.onProgress?.(progress);
    if (message) this.#pass(JSON.parse(message));
    if (done) this.#finish();
    if (fault) {
      console.error(fault);
      this.#die(this.#loaded ? "crash" : "load");
    }
  }

  /** @param {Message} message */
  #pass(message) {
    const job = this.#running;
    if (job && message.channel !== "iopub") {
      job.reply = message;
      const failed = isCell(job.request) && message.content.status === "error";
      const { silent, stop_on_error } = job.request?.content ?? {};
      // Now, so that a cell which is sent in answer to this reply is run.
      if (failed && !silent && stop_on_error !== false) this.#dropCells();
    }
    this.#options.onMessage?.(message);
    this.#listeners.pass(message);
  }

  #finish() {
    const job = this.#release();
    job?.resolve(job.reply ?? null);
    const first = !this.#loaded;
    this.#loaded = true;
    this.#next();
    if (first) this.#options.onProgress?.({ stage: "ready", share: 1 });
  }

  #release() {
    const job = this.#running;
    if (job?.order.stop) revoke(job.order.stop);
    clearTimeout(this.#patience);
    this.#running = this.#patience = undefined;
    return job;
  }

  #dropCells() {
    const cells = this.#queue.filter((job) => isCell(job.request));
    this.#queue = this.#queue.filter((job) => !cells.includes(job));
    for (const job of cells) this.#abandon(job);
  }

  /**
   * @param {Job} job
   * @param {string} [fault]
   */
  #abandon({ request, onMessage, resolve }, fault) {
    const ending = request ? endingOf(request, fault) : [];
    resolve(ending.find(({ channel }) => channel !== "iopub") ?? null);
    for (const each of ending) {
      this.#options.onMessage?.(each);
      onMessage?.(each);
    }
  }

  /** @param {string} [fault] It is told to the first cell that was to be run. */
  #end(fault) {
    this.#worker?.terminate();
    this.#worker = undefined;
    this.#listeners = new Listeners();
    const jobs = [this.#release() ?? [], this.#queue.splice(0)].flat();
    const first = jobs.find((job) => isCell(job.request));
    for (const job of jobs) this.#abandon(job, job === first ? fault : undefined);
  }

  /** @param {Reason} reason */
  #die(reason) {
    const text = this.#sentence(reason);
    this.#end(text);
    if (reason !== "load") this.#start();
    this.#options.onDied?.({ reason, text });
  }

  /** @param {Reason} reason */
  #sentence(reason) {
    return (this.#notebook.language === "ms" ? ms : en)[`engine.${reason}`];
  }
}
