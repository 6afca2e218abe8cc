/** Makes Jupyter's messages. */

/** @import { Message } from "./types.js" */

// `crypto.randomUUID` is missing over plain HTTP.
const newId = () => crypto.getRandomValues(new Uint32Array(4)).join("-");

/**
 * @param {string} channel
 * @param {string} type
 * @param {object} content
 * @param {{parent?: Message, metadata?: object}} [more]
 * @returns {Message}
 */
export function message(channel, type, content, { parent, metadata = {} } = {}) {
  const { session = "", username = "" } = parent?.header ?? {};
  const date = new Date().toISOString();
  const header = { msg_id: newId(), msg_type: type, session, username, date, version: "5.3" };
  return { channel, header, parent_header: parent?.header ?? {}, metadata, content, buffers: [] };
}

/** @param {Message | undefined} request */
export const isCell = (request) => request?.header.msg_type === "execute_request";

/**
 * What ends a request that the kernel will not answer.
 * @param {Message} parent
 * @param {string} [fault] Why the kernel ended while it ran this.
 */
export function endingOf(parent, fault) {
  const type = parent.header.msg_type;
  const error = fault && { ename: "EngineStopped", evalue: fault, traceback: [fault] };
  const reply = { ...(error ? { status: "error", ...error } : { status: "aborted" }), execution_count: null };
  return [
    ...(error && isCell(parent) ? [message("iopub", "error", error, { parent })] : []),
    ...(type.endsWith("_request")
      ? [message(parent.channel, type.replace(/request$/, "reply"), reply, { parent })]
      : []),
    message("iopub", "status", { execution_state: "idle" }, { parent }),
  ];
}
