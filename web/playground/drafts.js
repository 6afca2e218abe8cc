/** The visitor's own code. Each draft has a key of its own, and only typing in that draft changes it. */

import { store, stored, storedKeys } from "./storage.js";

const START = "draft-";

/** @typedef {{id: string, code: string, origin: string, changed: number}} Draft `origin` is an example's name, or "". */

export class Drafts {
  /** Those that the browser would not keep. @type {Map<string, Draft>} */
  #unkept = new Map();

  get areKept() {
    return !this.#unkept.size;
  }

  /** The latest first. */
  get all() {
    const ids = new Set([...storedKeys(START), ...this.#unkept.keys()]);
    return [...ids].flatMap((id) => this.find(id) ?? []).sort((one, other) => other.changed - one.changed);
  }

  /**
   * @param {string} id
   * @returns {Draft | undefined}
   */
  find(id) {
    if (!id.startsWith(START)) return undefined;
    try {
      const { code, origin, changed } = this.#unkept.get(id) ?? JSON.parse(stored(id) ?? "");
      return typeof code === "string" ? { id, code, origin: String(origin), changed: Number(changed) || 0 } : undefined;
    } catch {
      return undefined;
    }
  }

  /**
   * Keeps an edit, and returns its draft's id. That is a new one if `id` is no draft, or another tab has changed it.
   * @param {string} id
   * @param {{before: string, code: string, origin: string}} edit
   */
  keep(id, { before, code, origin }) {
    const changed = Date.now();
    const isOurs = id.startsWith(START) && (this.find(id)?.code ?? before) === before;
    if (!isOurs) id = `${START}${changed.toString(36)}${Math.random().toString(36).slice(2, 8)}`;
    const isEmpty = !code.trim();
    this.#unkept.delete(id);
    const isKept = store(id, isEmpty ? null : JSON.stringify({ code, origin, changed }));
    if (!isKept && !isEmpty) this.#unkept.set(id, { id, code, origin, changed });
    return id;
  }
}
