/** Runs inside a saved output: unpacks the player and its data, and swaps them for the static view. */

/* global saved */

/** @param {string} packed Gzip in base64. */
function unpack(packed) {
  const bytes = Uint8Array.from(atob(packed), (character) => character.charCodeAt(0));
  return new Response(new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip"))).text();
}

/** Every output holds the player, but a page unpacks each version once. */
function loadPlayer() {
  const builds = (globalThis.cfkernelBuilds ??= new Map());
  if (!builds.has(saved.version)) {
    const build = unpack(saved.code).then((code) => new Function(`${code};return cfkernelPlayer`)());
    builds.set(saved.version, build);
  }
  return /** @type {Promise<typeof import("./index.js")>} */ (builds.get(saved.version));
}

/** @param {HTMLElement} output */
async function upgrade(output) {
  const standIn = /** @type {HTMLElement} */ (output.firstElementChild);
  const stage = output.appendChild(document.createElement("div"));
  standIn.hidden = true;
  output.style.width = "100%";
  output.style.minHeight = `${globalThis.cfkernelViewers?.get(saved.key ?? "")?.height ?? 0}px`;
  try {
    const [player, data] = await Promise.all([loadPlayer(), unpack(saved.data)]);
    const { trace, tally, search, messages } = JSON.parse(data);
    if (tally) player.mountTally(stage, tally, messages);
    else if (search) player.mountSearch(stage, search, { messages });
    else player.mount(stage, trace, { messages, key: saved.key });
    standIn.remove();
  } catch (error) {
    stage.remove();
    standIn.hidden = false;
    throw error;
  } finally {
    output.style.minHeight = "";
  }
}

const output = document.currentScript?.parentElement;
if (output) upgrade(output);

export {};
