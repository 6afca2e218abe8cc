/** Tabs share the browser's storage, so a file that is open in two must not lose what was typed in either. */

/** @import { DocumentRegistry } from "@jupyterlab/docregistry" */
/** @import { BrowserStorageDrive } from "@jupyterlite/services" */

import { Notification } from "@jupyterlab/apputils";
import { PathExt } from "@jupyterlab/coreutils";

import { firstEdition, say } from "./site.js";

/**
 * What was typed, without the outputs.
 * @param {any} content A notebook, or another file's text.
 */
function textOf(content) {
  const cells = /** @type {{source: string | string[]}[] | undefined} */ (content?.cells);
  return JSON.stringify(cells?.map(({ source }) => [source].flat().join("")) ?? content);
}

export class OtherTabs {
  #context;
  #drive;
  /** The text as this tab last loaded or saved it. */
  #agreed;

  /**
   * @param {DocumentRegistry.Context} context
   * @param {BrowserStorageDrive} drive
   */
  constructor(context, drive) {
    this.#context = context;
    this.#drive = drive;
    this.#agreed = this.#text;
    let saving = this.#agreed;
    context.saveState.connect((_, state) => {
      if (state === "started") saving = this.#text;
      if (state === "completed") this.#agreed = saving;
    });
  }

  get #text() {
    return textOf(this.#context.model.toJSON());
  }

  /** The stored text, if another tab has saved since this one did. */
  async #theirs() {
    const { path, contentsModel } = this.#context;
    const stored = await this.#drive.get(path).catch(() => null);
    if (!stored || !contentsModel || stored.last_modified <= contentsModel.last_modified) return null;
    return textOf((await this.#drive.get(path, { content: true })).content);
  }

  /** Shows what another tab has typed, unless this one has typed too. */
  async catchUp() {
    const theirs = await this.#theirs();
    if (theirs === null || theirs === this.#agreed || this.#text !== this.#agreed) return;
    await this.#context.revert();
    this.#agreed = this.#text;
  }

  /** If both tabs have typed, the other's version becomes a copy. If only the other has, its version stays. */
  async save() {
    const { path } = this.#context;
    const theirs = await this.#theirs();
    if (theirs !== null) {
      if (theirs !== this.#agreed && theirs !== this.#text) {
        if (this.#text === this.#agreed) return;
        const copy = await this.#drive.copy(path, PathExt.dirname(path));
        Notification.info(say(firstEdition, "two-tabs", { file: path, copy: copy.path }), { autoClose: 20000 });
      }
      // Or JupyterLab would ask which version to lose.
      await (await this.#drive.storage).removeItem(path);
    }
    await this.#context.save();
  }
}
