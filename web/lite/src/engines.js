/** Each engine is a whole Python, so a notebook gets one only when it needs it, and a page keeps only a few. */

/** @import { Engine } from "../../engine/client.js" */

import { Signal } from "@lumino/signaling";

import { firstEdition, site, siteUrl } from "./site.js";

export const MOST_ENGINES = 4;

/**
 * The share of its loading that the newest engine has done.
 * @type {Signal<object, number>}
 */
export const loaded = new Signal({});

/**
 * @typedef {object} Holder
 * @property {boolean} isBusy
 * @property {(message: any) => void} hear
 * @property {(death: {reason: string, text: string}) => void} mourn
 * @property {() => void} evict
 */
/** @typedef {{engine: Engine, holder?: Holder}} Slot */

/**
 * In the order of their last use.
 * @type {Map<Holder, Engine>}
 */
const held = new Map();
/** @type {Slot | undefined} */
let spare;
/** @type {typeof import("../../engine/client.js")} */
let client;

/** The client comes from beside the worker, so that the two always match. */
export async function loadClient() {
  client = await import(/* webpackIgnore: true */ siteUrl(`${site.engine}client.js`).href);
}

/** Starts an engine for the notebook that is run next. */
export function warm() {
  if (spare) return spare;
  const engine = new client.Engine({
    base: siteUrl(site.engine),
    language: firstEdition.language,
    onMessage: (message) => slot.holder?.hear(message),
    onProgress: ({ share }) => loaded.emit(share),
    onDied: (death) => {
      loaded.emit(1);
      slot.holder?.mourn(death);
      if (slot !== spare) return;
      spare = undefined;
      engine.dispose();
    },
  });
  /** @type {Slot} */
  const slot = { engine };
  return (spare = slot);
}

/**
 * The holder's engine. To make room for a new one, the idle holders that were used longest ago lose theirs.
 * @param {Holder} holder
 * @param {string} language
 * @param {string} folder
 */
export function take(holder, language, folder) {
  let engine = held.get(holder);
  if (!engine) {
    for (const other of [...held.keys()]) if (held.size >= MOST_ENGINES && !other.isBusy) other.evict();
    const slot = warm();
    [slot.holder, engine, spare] = [holder, slot.engine, undefined];
    engine.reset({ language, folder });
  }
  held.delete(holder);
  held.set(holder, engine);
  return engine;
}

/** @param {Holder} holder */
export function engineOf(holder) {
  return held.get(holder);
}

/** @param {Holder} holder */
export function release(holder) {
  const engine = held.get(holder);
  held.delete(holder);
  engine?.dispose();
  loaded.emit(1);
}
