/** The anywidget front end. The model keeps the whole trace, so a late or second view starts with all of it. */

/** @import { Header, Trace, TraceEvent } from "./types.js" */
/** @import { Player } from "./player.js" */

import { mount } from "./player.js";

/**
 * @typedef {{start?: number, events?: TraceEvent[], header?: Partial<Header>}} Batch
 *
 * @typedef {object} Model
 * @property {(name: string) => any} get
 * @property {(name: string, listener: () => void) => void} on
 * @property {(name: string, listener: () => void) => void} off
 * @property {(content: object) => void} send
 */

/** anywidget calls this once for each model. */
export function widget() {
  /** @type {Trace} */
  const trace = { sources: [], events: [], state: "running", now: 0, seed: null, replay: null };
  /** @type {Set<Player>} */
  const players = new Set();
  let asked = false;

  /** @param {Model} model */
  function receive(model) {
    const { start = 0, events = [], header = {} } = /** @type {Batch} */ (model.get("batch"));
    if (start > trace.events.length) {
      if (!asked) model.send({ type: "resend" });
      asked = true;
      return;
    }
    asked = false;
    const fresh = events.slice(trace.events.length - start);
    for (const event of fresh) trace.events.push(event);
    Object.assign(trace, header);
    for (const player of players) player.append(fresh, header);
  }

  return {
    /** @param {{model: Model}} context */
    initialize({ model }) {
      const listener = () => receive(model);
      listener();
      model.on("change:batch", listener);
      return () => model.off("change:batch", listener);
    },

    /** @param {{model: Model, el: HTMLElement}} context */
    render({ model, el }) {
      const onStop = () => model.send({ type: "stop" });
      const player = mount(el, trace, { messages: model.get("messages"), key: model.get("key"), onStop });
      players.add(player);
      return () => {
        players.delete(player);
        player.destroy();
      };
    },
  };
}
