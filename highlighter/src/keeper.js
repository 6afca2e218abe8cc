/**
 * Keeps a notebook's outputs in touch with its kernel. JupyterLab forgets which output a message is for once the page
 * is reloaded or the notebook closed, and restores no widget while the kernel is busy. docs/outputs.md has the format.
 */

/** @import { ICodeCellModel } from "@jupyterlab/cells" */
/** @import { IOutput } from "@jupyterlab/nbformat" */
/** @import { NotebookPanel } from "@jupyterlab/notebook" */
/** @import { Link, Message } from "../../cfkernel/view/player/channels.js" */

import { JSONExt } from "@lumino/coreutils";
import { INotebookTracker } from "@jupyterlab/notebook";
import { KernelMessage } from "@jupyterlab/services";

import { disconnect, relay } from "../../cfkernel/view/player/channels.js";

const CHANNEL = "cfkernel-1-";
const OUTPUTS = ["display_data", "update_display_data", "execute_result", "error"];
const GONE = ["starting", "restarting", "autorestarting", "terminating", "dead"];

/**
 * @param {any} metadata
 * @returns {{id: string, request: string} | undefined}
 */
function markIn(metadata) {
  return metadata?.cfkernel?.version === 1 ? metadata.cfkernel : undefined;
}

class Keeper {
  /** @type {Map<string, Link>} */
  #links = new Map();
  #context;

  /** @param {NotebookPanel["context"]} context */
  constructor(context) {
    this.#context = context;
    const session = context.sessionContext;
    session.iopubMessage.connect((_, message) => this.#hear(message));
    session.statusChanged.connect((_, status) => GONE.includes(status) && this.#leave());
    session.connectionStatusChanged.connect(() => this.#renew());
    session.kernelChanged.connect(() => this.#renew());
    context.disposed.connect(() => this.#leave());
    context.ready.then(() => this.#renew());
  }

  get #kernel() {
    return this.#context.sessionContext.session?.kernel;
  }

  /** The outputs that the kernel has marked as ours. */
  #marked() {
    return [...this.#context.model.cells].flatMap((cell) => {
      const { outputs } = /** @type {ICodeCellModel} */ (cell);
      return Array.from({ length: outputs?.length ?? 0 }).flatMap((_, index) => {
        const mark = markIn(outputs.get(index).metadata);
        return mark ? [{ outputs, index, ...mark }] : [];
      });
    });
  }

  /** An idle kernel says nothing unasked. A busy one answers late, but is heard before that. */
  async #renew() {
    this.#leave();
    const kernel = this.#kernel;
    if (!this.#context.isReady || kernel?.connectionStatus !== "connected" || !this.#marked().length) return;
    // A restart cancels the question.
    const reply = await kernel.requestCommInfo({ target_name: "jupyter.widget" }).catch(() => null);
    if (reply?.content.status !== "ok" || kernel !== this.#kernel) return;
    for (const channel of Object.keys(reply.content.comms)) this.#relay(channel, { type: "pong" });
  }

  #leave() {
    for (const [channel, link] of this.#links) disconnect(channel, link);
    this.#links.clear();
  }

  /** @param {KernelMessage.IMessage} message */
  #hear(message) {
    if (!this.#context.isReady) return;
    if (KernelMessage.isCommMsgMsg(message)) {
      const { comm_id, data } = message.content;
      if (data.method === "custom") this.#relay(comm_id, /** @type {Message} */ (data.content));
    } else if (OUTPUTS.includes(message.header.msg_type)) this.#keep(message);
  }

  /**
   * @param {string} channel
   * @param {Message} message
   */
  #relay(channel, message) {
    if (!channel.startsWith(CHANNEL)) return;
    let link = this.#links.get(channel);
    if (!link) {
      link = { direct: true, send: (request) => this.#send(channel, request) };
      this.#links.set(channel, link);
      link.send({ type: "catch-up", requests: [...new Set(this.#marked().map(({ request }) => request))] });
    }
    relay(channel, link, message);
  }

  /**
   * Not through a comm object, since JupyterLab allows one for each comm, and its widget manager has that.
   * @param {string} channel
   * @param {Message} request
   */
  #send(channel, request) {
    const kernel = this.#kernel;
    const content = { comm_id: channel, data: { method: "custom", content: request } };
    const { clientId: session = "", username } = kernel ?? {};
    kernel?.sendShellMessage(
      KernelMessage.createMessage({ msgType: "comm_msg", channel: "shell", session, username, content }),
    );
  }

  /**
   * Puts an output where JupyterLab has not: over the one with its id, or after the others of its request.
   * @param {KernelMessage.IMessage} message
   */
  #keep({ header, parent_header, content }) {
    const fields = /** @type {any} */ ({ ...content });
    delete fields.transient;
    const output = /** @type {IOutput} */ ({ ...fields, output_type: header.msg_type.replace("update_", "") });
    const mark = markIn(fields.metadata);
    const marked = this.#marked();
    const same = marked.filter(({ id }) => id === mark?.id);
    for (const { outputs, index } of same) {
      if (!JSONExt.deepEqual(outputs.get(index).toJSON().data ?? {}, fields.data)) outputs.set(index, output);
    }
    const asked = /** @type {Partial<KernelMessage.IHeader>} */ (parent_header);
    // JupyterLab adds what it asked for itself, and an update only ever follows its output.
    if (same.length || (asked.session === this.#kernel?.clientId && header.msg_type !== "update_display_data")) return;
    marked.find(({ request }) => request === (mark?.request ?? asked.msg_id))?.outputs.add(output);
  }
}

export default {
  id: "cfkernel-highlighter:keeper",
  description: "Keeps CFML runs live, and their outputs current, after a notebook is reloaded or reopened.",
  autoStart: true,
  requires: [INotebookTracker],

  /**
   * @param {unknown} _app
   * @param {INotebookTracker} notebooks
   */
  activate(_app, notebooks) {
    // Two views of one notebook share a context.
    const keepers = new WeakMap();
    const keep = (/** @type {NotebookPanel} */ { context }) => {
      if (!keepers.has(context)) keepers.set(context, new Keeper(context));
    };
    notebooks.forEach(keep);
    notebooks.widgetAdded.connect((_, panel) => keep(panel));
  },
};
