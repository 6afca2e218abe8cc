/** Work on a lesson hides that lesson in later builds of the site, so a new revision is offered beside it. */

/** @import { JupyterFrontEnd } from "@jupyterlab/application" */

import { Notification } from "@jupyterlab/apputils";
import { PageConfig, URLExt } from "@jupyterlab/coreutils";
import { INotebookTracker } from "@jupyterlab/notebook";

import { editionOf, firstEdition, say, site } from "./site.js";

export default {
  id: "cfkernel-course:revisions",
  description: "Offers the new revision of a lesson that has been worked on.",
  autoStart: true,
  requires: [INotebookTracker],

  /**
   * @param {JupyterFrontEnd} app
   * @param {INotebookTracker} notebooks
   */
  activate({ commands, serviceManager: { contents } }, notebooks) {
    notebooks.widgetAdded.connect(async (_, panel) => {
      await panel.context.ready;
      const { path, model } = panel.context;
      const [mine, latest] = [model.getMetadata("cfkernel_revision"), site.revisions[path]];
      if (!mine || !latest || mine === latest) return;
      const beside = path.replace(/\.ipynb$/i, `-${latest}.ipynb`);
      if (await contents.get(beside, { content: false }).catch(() => null)) return;

      const callback = async () => {
        const url = URLExt.join(PageConfig.getBaseUrl(), "files", URLExt.encodeParts(path));
        const content = await (await fetch(url)).json();
        await contents.save(beside, { type: "notebook", format: "json", content });
        await commands.execute("docmanager:open", { path: beside });
      };
      const edition = editionOf(panel) ?? firstEdition;
      const actions = [{ label: say(edition, "open-revision"), callback }];
      Notification.info(say(edition, "revised", { file: path }), { autoClose: 20000, actions });
    });
  },
};
