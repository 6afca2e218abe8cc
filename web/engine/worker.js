/** The engine's worker. It is given one order at a time, and says when each is done. */

/** @import { Order, News } from "./types.js" */

import { Heap } from "./heap.js";
import { pause, startPulse } from "./pulse.js";
import { loadPython } from "./python.js";
import { guardStack, keepToOneStack } from "./stack.js";
import { isRevoked } from "./stop.js";

const FILES = "/notebooks";
const DOWNLOAD_SHARE = 0.8;

/** @param {News} news */
const tell = (news) => postMessage(news);
let ticket = "";
let onCellRun = () => {};
/** @type {Promise<void>} */
const firstRun = new Promise((resolve) => (onCellRun = resolve));

async function start() {
  keepToOneStack();
  /** @type {any} */
  const pyodide = await loadPython(
    new URL(".", import.meta.url),
    (done, total) =>
      tell({ progress: { stage: done < total ? "download" : "start", share: (DOWNLOAD_SHARE * done) / total } }),
    firstRun,
  );
  guardStack(pyodide);
  // After a fatal error, Python cannot be called again. One may also come from a background thread's step.
  pyodide._api.on_fatal = (/** @type {unknown} */ error) => tell({ fault: String(error) });
  const page = {
    post: (/** @type {string} */ message) => tell({ message }),
    wants_stop: () => ticket !== "" && isRevoked(ticket),
    pause,
    memory: (fresh = false) => heap.inUse(fresh),
  };
  const python = pyodide.pyimport("cfkernel.browser.worker").Worker(page, FILES);
  const heap = new Heap(pyodide, startPulse(pyodide));
  return python;
}

/**
 * @param {any} python A `cfkernel.browser.worker.Worker`.
 * @param {Order} order
 */
function carryOut(python, { request, files, fresh, stop }) {
  ticket = stop ?? "";
  if (fresh) python.reset(fresh.language, fresh.folder);
  for (const [name, content] of Object.entries(files ?? {})) {
    python.put_file(name, typeof content === "string" ? new TextEncoder().encode(content) : (content ?? undefined));
  }
  if (request) python.answer(request);
  if (stop) onCellRun();
  ticket = "";
}

const started = start();

addEventListener("message", async ({ data }) => {
  try {
    carryOut(await started, data);
    tell({ done: true });
  } catch (error) {
    tell({ fault: String(error) });
  }
});
