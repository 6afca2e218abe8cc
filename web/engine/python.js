/** Starts Python, with cfkernel importable, from the files that cfkernel/site/engine.py writes. For a worker. */

const LIBRARY = "/lib/cfkernel";
const ARCHIVES = "/lib/on-demand";
const PREFETCH_AFTER_MS = 5000;

/**
 * @param {URL} folder The engine's.
 * @param {(done: number, total: number) => void} [onProgress] In bytes.
 * @param {Promise<void>} [firstRun] Until it ends, nothing is fetched that it does not need.
 * @returns {Promise<any>} Pyodide's API.
 */
export async function loadPython(folder, onProgress = () => {}, firstRun = new Promise(() => {})) {
  const at = (/** @type {string} */ name) => new URL(name, folder).href;
  let [done, total] = [0, 0];
  const received = (/** @type {number} */ count) => {
    done += count;
    if (total) onProgress(done, total);
  };
  const packs = ["wasm", "stdlib", "cfkernel"].map((name) => fetchPack(at(`${name}.pack`), received));
  const [wasm, stdlib, ours] = packs;
  const described = fetchFile(at("contents.json")).then(async (reply) => {
    const contents = await reply.json();
    total = contents.bytes;
    received(0);
    return contents;
  });

  const starting = Promise.all([described, import(at("pyodide.js")), import(at("pyodide.asm.js"))]).then(
    ([contents, loader, glue]) =>
      answeringFetches({ [at("pyodide.asm.wasm")]: wasm, [at("python_stdlib.zip")]: stdlib }, () =>
        loader.loadPyodide({
          indexURL: folder.href,
          packageBaseUrl: folder.href,
          lockFileContents: contents.lock,
          createPyodideModule: glue.default,
          env: { PYTHONDONTWRITEBYTECODE: "1" },
        }),
      ),
  );
  // Pyodide waits for ever for a file that fails to come, so the packs' failures are awaited here.
  const [pyodide, contents] = await Promise.all([starting, described, ...packs]);
  unzip(await ours, pyodide.FS);
  pyodide.pyimport("sys").path.append(LIBRARY);
  pyodide.pyimport("cfkernel_on_demand").install(onDemand(contents.onDemand, at, pyodide.FS, firstRun));
  return pyodide;
}

/** @param {string} url */
async function fetchFile(url) {
  const reply = await fetch(url);
  if (!reply.ok) throw new Error(`HTTP ${reply.status}: ${url}`);
  return reply;
}

/**
 * @param {string} url
 * @param {(count: number) => void} received
 */
async function fetchPack(url, received) {
  const counter = new TransformStream({
    transform(chunk, stream) {
      received(chunk.length);
      stream.enqueue(chunk);
    },
  });
  const { body } = await fetchFile(url);
  return new Response(body?.pipeThrough(counter).pipeThrough(new DecompressionStream("gzip"))).arrayBuffer();
}

/**
 * Pyodide takes its WebAssembly only from `fetch`.
 * @param {Record<string, Promise<ArrayBuffer>>} files By URL.
 * @param {() => Promise<any>} work
 */
async function answeringFetches(files, work) {
  const usual = globalThis.fetch;
  globalThis.fetch = async (url, options) => {
    const file = files[String(url)];
    return file ? new Response(await file, { headers: { "Content-Type": "application/wasm" } }) : usual(url, options);
  };
  try {
    return await work();
  } finally {
    globalThis.fetch = usual;
  }
}

/**
 * Far quicker than Python's zipfile. The entries are not compressed.
 * @param {ArrayBuffer} zip
 * @param {any} files Emscripten's FS.
 */
function unzip(zip, files) {
  const [view, decoder] = [new DataView(zip), new TextDecoder()];
  for (let entry = 0; view.getUint32(entry, true) === 0x04034b50;) {
    const [size, nameLength] = [view.getUint32(entry + 18, true), view.getUint16(entry + 26, true)];
    const start = entry + 30 + nameLength + view.getUint16(entry + 28, true);
    const path = `${LIBRARY}/${decoder.decode(new Uint8Array(zip, entry + 30, nameLength))}`;
    files.mkdirTree(path.slice(0, path.lastIndexOf("/")));
    files.writeFile(path, new Uint8Array(zip, start, size), { canOwn: true });
    entry = start + size;
  }
}

/**
 * Gives the function that finds a module's archive. Archives are also fetched ahead, so that an import seldom waits,
 * and the page outlives its server.
 * @param {Record<string, string>} archiveOf By top-level module.
 * @param {(name: string) => string} at
 * @param {any} files Emscripten's FS.
 * @param {Promise<void>} firstRun
 */
function onDemand(archiveOf, at, files, firstRun) {
  const missing = new Set(Object.values(archiveOf));
  const keep = (/** @type {string} */ name, /** @type {ArrayBuffer} */ zip) => {
    if (missing.delete(name)) files.writeFile(`${ARCHIVES}/${name}`, new Uint8Array(zip), { canOwn: true });
  };
  files.mkdirTree(ARCHIVES);
  const fetchTheRest = async () => {
    try {
      for (const name of missing) keep(name, await (await fetchFile(at(name))).arrayBuffer());
    } catch {
      // An import tries again, and reports its failure.
    }
  };
  firstRun.then(() => setTimeout(fetchTheRest, PREFETCH_AFTER_MS));

  return (/** @type {string} */ module) => {
    if (!Object.hasOwn(archiveOf, module)) return "";
    const name = archiveOf[module];
    if (missing.has(name)) keep(name, fetchNow(at(name)));
    return `${ARCHIVES}/${name}`;
  };
}

/**
 * An import cannot await.
 * @param {string} url
 * @returns {ArrayBuffer}
 */
function fetchNow(url) {
  const request = new XMLHttpRequest();
  request.open("GET", url, false);
  request.responseType = "arraybuffer";
  request.send();
  if (request.status !== 200) throw new Error(`HTTP ${request.status}: ${url}`);
  return request.response;
}
