/** Gives an engine the files beside its notebook. */

/** @import { Contents } from "@jupyterlab/services" */
/** @import { Engine } from "../../engine/client.js" */

import { saveAll } from "./saving.js";

/** Saved notebooks are large, and change all the time, so only a cell that reads them waits for them. */
const READS_NOTEBOOKS = /%cfprogress|\.ipynb/i;

const isNotebook = (/** @type {string} */ path) => /\.ipynb$/i.test(path);

/**
 * The very bytes, which `contents.get` does not give for JSON.
 * @param {Pick<Contents.IDrive, "getDownloadUrl">} contents
 * @param {string} path
 */
export async function bytesOf(contents, path) {
  const url = await contents.getDownloadUrl(path);
  try {
    const response = await fetch(url);
    if (!response.ok) throw new Error(`${path}: ${response.status}`);
    return new Uint8Array(await response.arrayBuffer());
  } finally {
    URL.revokeObjectURL(url);
  }
}

export class FolderCopy {
  #contents;
  #folder;
  /**
   * For each engine, when each of its files was last changed.
   * @type {WeakMap<Engine, Map<string, string>>}
   */
  #given = new WeakMap();
  /** @type {Engine | undefined} */
  #upToDate;

  /**
   * @param {Contents.IManager} contents
   * @param {string} folder
   */
  constructor(contents, folder) {
    this.#contents = contents;
    this.#folder = folder;
    contents.fileChanged.connect((_, { type, newValue }) => {
      if (type !== "save" || !isNotebook(newValue?.path ?? "")) this.#upToDate = undefined;
    });
  }

  /**
   * @param {Engine} engine
   * @param {string} code The cell that is about to run.
   */
  async update(engine, code) {
    const withNotebooks = READS_NOTEBOOKS.test(code);
    const isWanted = (/** @type {string} */ path) => withNotebooks || !isNotebook(path);
    await saveAll(isWanted);
    if (this.#upToDate === engine && !withNotebooks) return;
    const given = this.#given.get(engine) ?? new Map();
    const present = new Map(await this.#list(this.#folder));
    const gone = [...given.keys()].filter((path) => !present.has(path));
    const changed = [...present].filter(([path, time]) => isWanted(path) && given.get(path) !== time);
    const read = await Promise.all(changed.map(async ([path]) => [path, await bytesOf(this.#contents, path)]));
    engine.putFiles(Object.fromEntries([...gone.map((path) => [path, null]), ...read]));
    this.#given.set(engine, new Map([...given, ...changed].filter(([path]) => present.has(path))));
    this.#upToDate = engine;
  }

  /**
   * @param {string} folder
   * @returns {Promise<[path: string, changed: string][]>}
   */
  async #list(folder) {
    /** @type {{content: Contents.IModel[]}} */
    const { content } = await this.#contents.get(folder, { content: true });
    const parts = content.map(({ type, path, last_modified }) =>
      type === "directory" ? this.#list(path) : [/** @type {[string, string]} */ ([path, last_modified])],
    );
    return (await Promise.all(parts)).flat();
  }
}
