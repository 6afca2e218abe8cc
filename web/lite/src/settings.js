/** JupyterLite fetches and parses the settings of all plugins for each one that starts. Here that is done once. */

/** @import { ServerConnection } from "@jupyterlab/services" */

import { PageConfig } from "@jupyterlab/coreutils";
import { IServerSettings, ISettingManager } from "@jupyterlab/services";
import { ILocalForage } from "@jupyterlite/localforage";
import { Settings } from "@jupyterlite/services";

class SettingsReadOnce extends Settings {
  /** @type {ReturnType<Settings["list"]> | undefined} */
  #all;

  /** @param {string} id */
  async fetch(id) {
    const { values } = await (this.#all ??= this.list());
    const plugin = values.find((each) => each.id === id);
    if (!plugin) throw new Error(`Setting ${id} not found`);
    return structuredClone(plugin);
  }

  /**
   * @param {string} id
   * @param {string} raw
   */
  async save(id, raw) {
    await super.save(id, raw);
    this.#all = undefined;
  }
}

export default {
  id: "cfkernel-course:settings",
  description: "Keeps settings in the browser.",
  autoStart: true,
  requires: [ILocalForage, IServerSettings],
  provides: ISettingManager,

  /**
   * @param {null} _app
   * @param {{localforage: unknown}} storage
   * @param {ServerConnection.ISettings} serverSettings
   */
  activate(_app, { localforage }, serverSettings) {
    // JupyterLite's own name, under which its loading screen looks for the theme.
    const storageName = `JupyterLite Storage - ${PageConfig.getOption("baseUrl")}`;
    return new SettingsReadOnce({ storageName, localforage, serverSettings });
  },
};
