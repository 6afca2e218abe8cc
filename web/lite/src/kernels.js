/** Registers the CFML kernels, and replaces the two services of JupyterLite that do not suit them. */

/** @import { JupyterFrontEnd } from "@jupyterlab/application" */
/** @import { Kernel, ServerConnection, Session } from "@jupyterlab/services" */

import { INotebookTracker } from "@jupyterlab/notebook";
import { IKernelManager, IServerSettings, ISessionManager, SessionManager } from "@jupyterlab/services";
import { IKernelClient, IKernelSpecs, LiteKernelClient, LiteSessionClient } from "@jupyterlite/services";

import { loadClient, warm } from "./engines.js";
import { FolderCopy } from "./folder.js";
import { CfmlKernel } from "./kernel.js";
import { site } from "./site.js";

/** JupyterLite's Stop only cancels the cells that wait. */
class StoppingKernelClient extends LiteKernelClient {
  /** @param {string} id */
  async interrupt(id) {
    (await this.getModel(id))?.interrupt();
  }
}

/** JupyterLite gives one kernel to all notebooks of one name, such as a lesson and its translation. */
class SeparateSessionClient extends LiteSessionClient {
  /** @param {Session.ISessionOptions} options */
  async startNew(options) {
    return Object.assign(await super.startNew({ ...options, name: options.path }), { name: options.name });
  }
}

const kernelClient = {
  id: "cfkernel-course:kernel-client",
  description: "Passes Stop on to a running cell.",
  autoStart: true,
  requires: [IKernelSpecs, IServerSettings],
  provides: IKernelClient,

  /**
   * @param {null} _app
   * @param {IKernelSpecs} kernelSpecs
   * @param {ServerConnection.ISettings} serverSettings
   */
  async activate(_app, kernelSpecs, serverSettings) {
    await loadClient();
    // Services start first, so Python loads while JupyterLab draws itself.
    warm();
    return new StoppingKernelClient({ kernelSpecs, serverSettings });
  },
};

const sessions = {
  id: "cfkernel-course:sessions",
  description: "Gives each notebook a kernel of its own.",
  autoStart: true,
  requires: [IKernelManager, IKernelClient, IServerSettings],
  provides: ISessionManager,

  /**
   * @param {null} _app
   * @param {Kernel.IManager} kernelManager
   * @param {LiteKernelClient} kernelClient
   * @param {ServerConnection.ISettings} serverSettings
   */
  activate(_app, kernelManager, kernelClient, serverSettings) {
    const sessionAPIClient = new SeparateSessionClient({ kernelClient, serverSettings });
    return new SessionManager({ kernelManager, serverSettings, sessionAPIClient });
  },
};

const kernels = {
  id: "cfkernel-course:kernels",
  description: "The CFML kernels, which run in the browser.",
  autoStart: true,
  requires: [IKernelSpecs, IKernelClient, INotebookTracker],

  /**
   * @param {JupyterFrontEnd} app
   * @param {IKernelSpecs} specs
   * @param {LiteKernelClient} client
   * @param {INotebookTracker} notebooks
   */
  activate({ serviceManager: { contents }, restored }, specs, client, notebooks) {
    for (const edition of site.editions) {
      specs.register({
        spec: edition.spec,
        create: async (options) => new CfmlKernel(options, edition, new FolderCopy(contents, options.location)),
      });
    }
    const warmCurrent = async () => {
      await restored;
      const id = notebooks.currentWidget?.sessionContext.session?.kernel?.id;
      if (id) (await client.getModel(id))?.warm();
    };
    notebooks.currentChanged.connect(warmCurrent);
    notebooks.widgetAdded.connect((_, { sessionContext }) =>
      sessionContext.connectionStatusChanged.connect(warmCurrent),
    );
  },
};

export default [kernelClient, sessions, kernels];
