/** Takes the buttons' orders to the engine, one at a time, and connects the players to it. */

/** @import { Opening } from "./link.js" */
/** @import { Outputs } from "./outputs.js" */

import { disconnect, relay } from "../../cfkernel/view/player/channels.js";
import { Engine } from "../engine/client.js";

/**
 * @typedef {object} Order
 * @property {string} code
 * @property {Opening} opening
 * @property {() => {outputs: Outputs, language: string}} begin Called when its turn comes.
 * @property {() => void} end
 */

export class Runner {
  /** @type {{stage: "download" | "start" | "ready" | "failed", share: number, text?: string}} */
  loading = { stage: "download", share: 0 };
  /** The latest order that has yet to start. @type {Order | null} */
  waiting = null;
  busy = false;
  /** What goes on after its cell has returned, threads or a search for fixes, and the channel of each. */
  #background = new Map();
  /** @type {Map<string, import("../../cfkernel/view/player/channels.js").Link>} */
  #links = new Map();
  #engine;
  #onChange;

  /**
   * @param {URL} base
   * @param {string} language
   * @param {() => void} onChange
   */
  constructor(base, language, onChange) {
    this.#onChange = onChange;
    this.#engine = new Engine({
      base,
      language,
      onMessage: (message) => this.#hear(message),
      onProgress: ({ stage, share }) => {
        this.loading = { stage, share };
        this.#next();
      },
      onDied: ({ reason, text }) => {
        for (const channel of this.#links.keys()) this.#close(channel);
        this.#background.clear();
        this.loading = reason === "load" ? { stage: "failed", share: 0, text } : { stage: "start", share: 0 };
        onChange();
      },
    });
  }

  get canStop() {
    return this.busy || Boolean(this.waiting) || this.#background.size > 0;
  }

  /**
   * It takes the place of whatever runs or waits.
   * @param {Order} order
   */
  give(order) {
    this.stop();
    this.waiting = order;
    this.#next();
  }

  stop() {
    this.waiting = null;
    if (this.busy) this.#engine.interrupt();
    for (const [key, channel] of this.#background) this.#links.get(channel)?.send({ type: "stop", key });
    this.#onChange();
  }

  retry() {
    this.loading = { stage: "download", share: 0 };
    this.#engine.restart().catch(() => {});
    this.#onChange();
  }

  async #next() {
    const order = this.waiting;
    if (!order || this.busy || this.loading.stage !== "ready") return this.#onChange();
    [this.waiting, this.busy] = [null, true];
    this.#background.clear();
    const { code, opening } = order;
    const { outputs, language } = order.begin();
    this.#onChange();
    this.#engine.reset({ language });
    await this.#engine.request(
      "execute_request",
      { code },
      {
        metadata: { cellId: "playground", sheet: opening },
        onMessage: (message) => show(message, outputs),
      },
    );
    await outputs.drawn();
    this.busy = false;
    order.end();
    this.#next();
  }

  /** @param {string} channel */
  #close(channel) {
    const link = this.#links.get(channel);
    if (link) disconnect(channel, link);
    this.#links.delete(channel);
  }

  /** @param {{header: {msg_type: string}, content: any}} message */
  #hear({ header, content }) {
    if (header.msg_type === "comm_close") this.#close(content.comm_id);
    if (header.msg_type !== "comm_msg") return;
    const { comm_id: channel, data } = content;
    const link = this.#links.get(channel) ?? {
      send: (request) =>
        void this.#engine.request("comm_msg", { comm_id: channel, data: { method: "custom", content: request } }),
    };
    this.#links.set(channel, link);
    const { type, key, progress } = data.content;
    const before = this.#background.size;
    if (type === "batch" || progress) this.#background.set(key, channel);
    else if (type === "closed" || type === "fixes") this.#background.delete(key);
    relay(channel, link, data.content);
    if (this.#background.size !== before) this.#onChange();
  }
}

/**
 * @param {{header: {msg_type: string}, content: any}} message
 * @param {Outputs} outputs
 */
function show({ header: { msg_type: type }, content }, outputs) {
  if (type === "error")
    outputs.report(content.traceback.join("\n"), content.ename === "KeyboardInterrupt" ? "remark" : "error");
  else if (type === "stream") outputs.report(content.text, "error");
  else if (type.endsWith("display_data") || type === "execute_result")
    outputs.show(content.data, content.transient?.display_id);
}
