/** The front end of a kernel's channel. It connects the players in a notebook that lacks our lab extension. */

/** @import { Message } from "./channels.js" */

import { disconnect, relay } from "./channels.js";

/**
 * @typedef {object} Model
 * @property {(name: string) => string} get
 * @property {(name: string, listener: (message: Message) => void) => void} on
 * @property {(content: Message) => void} send
 */

export default {
  /**
   * It waits for the kernel to speak: a notebook that saves widget state brings back models that have none.
   * @param {{model: Model}} context
   */
  initialize({ model }) {
    const channel = model.get("name");
    const link = { send: (/** @type {Message} */ request) => model.send(request) };
    const leave = () => disconnect(channel, link);
    model.on("msg:custom", (message) => relay(channel, link, message));
    model.on("comm_live_update", leave);
    model.send({ type: "ping" });
    return leave;
  },
};
