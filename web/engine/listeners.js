/** @import { Listener, Message } from "./types.js" */

/** Finds whom a message is for. A background thread redraws its cell's outputs during later requests, too. */
export class Listeners {
  /** @type {Map<string | undefined, {request: string, hear: Listener, outputs: Set<string>}>} */
  #byCell = new Map();

  /**
   * It lasts until its cell is run again. Requests that have no cell count as one.
   * @param {Message} request
   * @param {Listener} hear
   */
  add(request, hear) {
    this.#byCell.set(request.metadata?.cellId, { request: request.header.msg_id, hear, outputs: new Set() });
  }

  /** @param {Message} message */
  pass(message) {
    const output = message.content.transient?.display_id;
    const isUpdate = message.header.msg_type === "update_display_data";
    for (const { request, hear, outputs } of this.#byCell.values()) {
      if (isUpdate ? !outputs.has(output) : request !== message.parent_header.msg_id) continue;
      if (output) outputs.add(output);
      hear(message);
    }
  }
}
