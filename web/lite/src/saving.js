/** Saves each change in the browser within a second, so that a closed tab loses nothing. */

/** @import { JupyterFrontEnd } from "@jupyterlab/application" */
/** @import { DocumentRegistry } from "@jupyterlab/docregistry" */
/** @import { BrowserStorageDrive } from "@jupyterlite/services" */

import { PathExt } from "@jupyterlab/coreutils";
import { IDocumentWidgetOpener } from "@jupyterlab/docmanager";
import { IDefaultDrive } from "@jupyterlab/services";

import { OtherTabs } from "./tabs.js";

const SAVE_MS = 700;

/** @type {Map<DocumentRegistry.Context, Saver>} */
export const savers = new Map();

/** @param {(path: string) => boolean} [isWanted] */
export async function saveAll(isWanted = () => true) {
  await Promise.all([...savers].map(([{ path }, saver]) => isWanted(path) && saver.save()));
}

class Saver {
  #context;
  #tabs;
  #isChanged = false;
  /** After a failure, which JupyterLab reports in a dialog, only the user's own Save tries again. */
  #hasFailed = false;
  #saving = Promise.resolve();
  #underWay = 0;
  #timer = 0;

  /**
   * @param {DocumentRegistry.Context} context
   * @param {BrowserStorageDrive} drive
   */
  constructor(context, drive) {
    this.#context = context;
    this.#tabs = new OtherTabs(context, drive);
    const { sharedModel } = context.model;
    // A notebook that is only read must not be stored, or it would hide the lesson of a later build.
    if ("cells" in sharedModel) this.#watchCells(/** @type {any} */ (sharedModel));
    else context.model.contentChanged.connect(() => this.#note());
    context.saveState.connect((_, state) => {
      if (state === "completed") this.#hasFailed = false;
    });
  }

  get isUnsaved() {
    return this.#isChanged || this.#hasFailed || this.#underWay > 0;
  }

  /** @param {import("@jupyter/ydoc").YNotebook} notebook */
  #watchCells(notebook) {
    notebook.ydoc.getArray("cells").observeDeep(() => this.#note());
  }

  #note() {
    this.#isChanged = true;
    this.#timer ||= setTimeout(() => this.save(), SAVE_MS);
  }

  catchUp() {
    this.#saving = this.#saving.then(() => this.#tabs.catchUp()).catch(() => {});
  }

  /** Never rejects. */
  save() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#underWay += 1;
    this.#saving = this.#saving.then(async () => {
      if (this.#isChanged && !this.#hasFailed && !this.#context.isDisposed) {
        this.#isChanged = false;
        await this.#tabs.save().catch(() => (this.#hasFailed = true));
      }
      this.#underWay -= 1;
    });
    return this.#saving;
  }
}

/**
 * A later build may drop a folder of the site's, and the work in it would be out of sight.
 * @param {BrowserStorageDrive} drive
 */
async function restoreFolders(drive) {
  const folders = new Set();
  for (const path of await (await drive.storage).keys())
    for (let folder = PathExt.dirname(path); folder; folder = PathExt.dirname(folder)) folders.add(folder);
  for (const folder of [...folders].sort())
    await drive.get(folder).catch(() => drive.save(folder, { type: "directory", format: "json" }));
}

export default {
  id: "cfkernel-course:saving",
  description: "Saves each change in the browser.",
  autoStart: true,
  requires: [IDocumentWidgetOpener, IDefaultDrive],

  /**
   * @param {JupyterFrontEnd} _app
   * @param {IDocumentWidgetOpener} opener
   * @param {BrowserStorageDrive} drive
   */
  async activate(_app, opener, drive) {
    opener.opened.connect(async (_, { context }) => {
      await context.ready;
      if (savers.has(context) || context.isDisposed) return;
      savers.set(context, new Saver(context, drive));
      context.disposed.connect(() => savers.delete(context));
    });
    document.addEventListener("visibilitychange", () => saveAll());
    addEventListener("focus", () => savers.forEach((saver) => saver.catchUp()));
    addEventListener("beforeunload", (event) => {
      if ([...savers.values()].some(({ isUnsaved }) => isUnsaved)) event.preventDefault();
      saveAll();
    });
    await restoreFolders(drive);
  },
};
