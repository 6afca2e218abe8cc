/** The links and the download button beside the menus, in the language of the notebook in front. */

/** @import { JupyterFrontEnd } from "@jupyterlab/application" */
/** @import { BrowserStorageDrive } from "@jupyterlite/services" */

import { Notification } from "@jupyterlab/apputils";
import { INotebookTracker } from "@jupyterlab/notebook";
import { IDefaultDrive } from "@jupyterlab/services";
import { Widget } from "@lumino/widgets";

import { downloadWork } from "./download.js";
import { loaded } from "./engines.js";
import { saveAll } from "./saving.js";
import { askedPath, editionOf, firstEdition, say, site, siteUrl } from "./site.js";

const NOTICE = { autoClose: 8000 };

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 */
function element(tag, properties) {
  return Object.assign(document.createElement(tag), properties);
}

export default {
  id: "cfkernel-course:bar",
  description: "Links to each language's index and to the playground, and downloads the learner's work.",
  autoStart: true,
  requires: [INotebookTracker, IDefaultDrive],

  /**
   * @param {JupyterFrontEnd} app
   * @param {INotebookTracker} notebooks
   * @param {BrowserStorageDrive} drive
   */
  activate({ commands, shell, restored }, notebooks, drive) {
    let edition = firstEdition;
    const open = (/** @type {string} */ path) =>
      commands.execute("filebrowser:open-path", { path, dontShowBrowser: true });

    const indexes = site.editions.map((each) =>
      element("button", { textContent: say(each, "index"), lang: each.language, onclick: () => open(each.index) }),
    );
    const playground = element("a", { href: siteUrl("index.html").href });
    playground.onclick = (event) => {
      if (event.ctrlKey || event.metaKey || event.shiftKey) return;
      event.preventDefault();
      saveAll().then(() => location.assign(playground.href));
    };
    const download = element("button", { className: "cfkernel-download" });
    download.onclick = () =>
      downloadWork(drive).then(
        (hadWork) => hadWork || Notification.info(say(edition, "no-work"), NOTICE),
        (error) => Notification.error(say(edition, "no-download", { reason: error.message }), NOTICE),
      );

    const loading = element("span", { className: "cfkernel-loading" });
    loaded.connect((_, share) => {
      loading.textContent = share < 1 ? say(edition, "loading", { percent: Math.floor(share * 100) }) : "";
    });

    const bar = new Widget({ node: element("nav", { id: "cfkernel-bar" }) });
    bar.node.append(loading, ...indexes, playground, download);
    shell.add(bar, "top", { rank: 1000 });

    const relabel = () => {
      edition = editionOf(notebooks.currentWidget) ?? edition;
      bar.node.lang = edition.language;
      playground.textContent = say(edition, "playground");
      download.textContent = say(edition, "download");
      download.title = say(edition, "download-hint");
    };
    relabel();
    notebooks.currentChanged.connect(relabel);
    notebooks.widgetAdded.connect((_, panel) => panel.sessionContext.kernelChanged.connect(relabel));

    restored.then(() => {
      if (askedPath) open(askedPath);
      else if (!notebooks.size) open(edition.index);
    });
  },
};
