/** A JupyterLite kernel that hands its messages to an engine, and answers the idle questions while it has none. */

/** @import { KernelOptions } from "@jupyterlite/services" */
/** @import { FolderCopy } from "./folder.js" */
/** @import { Edition } from "./site.js" */

import { Notification } from "@jupyterlab/apputils";
import { KernelMessage } from "@jupyterlab/services";
import { Signal } from "@lumino/signaling";

import { MOST_ENGINES, engineOf, release, take, warm } from "./engines.js";
import { say } from "./site.js";

const NEEDS_ENGINE = ["execute_request", "complete_request", "inspect_request", "is_complete_request"];

export class CfmlKernel {
  ready = Promise.resolve();
  isDisposed = false;
  disposed = new Signal(this);
  #edition;
  #files;
  #send;
  /** JupyterLite delivers a message only if its header names a client that is still there. */
  #client = "";
  /** Keeps requests, and Stop, in order while files are fetched. */
  #turn = Promise.resolve();
  #unanswered = 0;
  #hasRun = false;
  #lostVariables = false;

  /**
   * @param {KernelOptions} options
   * @param {Edition} edition
   * @param {FolderCopy} files
   */
  constructor({ id, name, location, sendMessage }, edition, files) {
    this.id = id;
    this.name = name;
    this.location = location;
    this.#send = sendMessage;
    this.#edition = edition;
    this.#files = files;
  }

  get isBusy() {
    return this.#unanswered > 0;
  }

  warm() {
    if (!engineOf(this)) warm();
  }

  /**
   * Returns at once, so that requests queue in the engine. JupyterLite's queue drops a player's messages at an error.
   * @param {KernelMessage.IMessage<any>} request
   */
  async handleMessage(request) {
    const { msg_type: type, session } = request.header;
    this.#client = session;
    if (type === "kernel_info_request" || !(engineOf(this) || NEEDS_ENGINE.includes(type)))
      return this.#answer(request);
    const engine = take(this, this.#edition.language, this.location);
    // The engine says so too, but only once it has loaded.
    if (type === "execute_request" && !this.isBusy) this.#tell("status", { execution_state: "busy" }, request);
    this.#unanswered += 1;
    this.#turn = this.#turn.then(async () => {
      if (type === "execute_request") {
        this.#beginCell(request);
        await this.#files.update(engine, /** @type {any} */ (request.content).code).catch((error) => {
          this.#warn(request, say(this.#edition, "no-files", { reason: error.message }));
        });
      }
      engine.send(/** @type {any} */ (request)).then(() => (this.#unanswered -= 1));
    });
  }

  /** @param {KernelMessage.IMessage<any>} request */
  #beginCell(request) {
    if (this.#lostVariables) this.#warn(request, say(this.#edition, "evicted", { most: MOST_ENGINES }));
    [this.#hasRun, this.#lostVariables] = [true, false];
  }

  interrupt() {
    this.#turn.then(() => engineOf(this)?.interrupt());
  }

  /**
   * No comm object is needed, since our lab extension listens to the kernel itself.
   * @param {any} message
   */
  hear(message) {
    if (this.isDisposed || message.header.msg_type === "comm_open") return;
    const isForAll = message.channel === "iopub";
    this.#send(isForAll ? { ...message, header: { ...message.header, session: this.#client } } : message);
  }

  /**
   * An engine that could not load is given up, so that the next cell tries again.
   * @param {{reason: string, text: string}} death
   */
  mourn({ reason, text }) {
    if (!this.isBusy) Notification.error(text, { autoClose: false });
    if (reason === "load") release(this);
    this.#announceNewStart();
  }

  evict() {
    this.#lostVariables ||= this.#hasRun;
    release(this);
    this.#announceNewStart();
  }

  dispose() {
    if (this.isDisposed) return;
    this.isDisposed = true;
    release(this);
    this.disposed.emit(undefined);
  }

  /** Players stop offering what needs the old engine. */
  #announceNewStart() {
    for (const execution_state of ["starting", "idle"]) this.#tell("status", { execution_state });
  }

  /** @param {KernelMessage.IMessage<any>} request */
  #answer(request) {
    /** @type {Record<string, object>} */
    const replies = { kernel_info: this.#edition.info, comm_info: { comms: {} }, history: { history: [] } };
    const topic = request.header.msg_type.replace(/_request$/, "");
    if (!this.isBusy) this.#tell("status", { execution_state: "busy" }, request);
    if (topic in replies) this.#tell(`${topic}_reply`, { status: "ok", ...replies[topic] }, request, "shell");
    this.#tell("status", { execution_state: "idle" }, request);
    if (this.isBusy) this.#tell("status", { execution_state: "busy" });
  }

  /**
   * @param {KernelMessage.IMessage<any>} request
   * @param {string} text
   */
  #warn(request, text) {
    this.#tell("stream", { name: "stderr", text: `${text}\n` }, request);
  }

  /**
   * @param {string} msgType
   * @param {object} content
   * @param {KernelMessage.IMessage<any>} [request]
   */
  #tell(msgType, content, request, channel = "iopub") {
    const options = { msgType, channel, content, session: this.#client, parentHeader: request?.header };
    this.hear(KernelMessage.createMessage(/** @type {any} */ (options)));
  }
}
