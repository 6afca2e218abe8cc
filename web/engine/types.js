/**
 * @typedef {object} Message One of Jupyter's.
 * @property {string} channel
 * @property {any} header
 * @property {any} parent_header
 * @property {any} metadata
 * @property {any} content
 * @property {any[]} [buffers]
 */

/**
 * @typedef {(message: Message) => void} Listener
 * @typedef {Record<string, string | Uint8Array | null>} Files By path. Null deletes one.
 * @typedef {{stage: "download" | "start" | "ready", share: number}} Progress
 * @typedef {"load" | "crash" | "stuck"} Reason
 */

/**
 * @typedef {object} Order From the page to the worker.
 * @property {{language: string, folder: string}} [fresh] Begins a new notebook.
 * @property {Files} [files]
 * @property {string} [request] A message, as JSON.
 * @property {string} [stop] The ticket that is revoked to stop the request.
 */

/**
 * @typedef {object} News From the worker to the page.
 * @property {Progress} [progress]
 * @property {string} [message] As JSON.
 * @property {true} [done] The order has been carried out.
 * @property {string} [fault] Python has ended, or never began.
 */

export {};
