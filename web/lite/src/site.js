/** What `cfkernel/site/course.py` tells the page. */

import { PageConfig } from "@jupyterlab/coreutils";

/**
 * @typedef {object} Edition
 * @property {string} language
 * @property {string} index The path of its first notebook.
 * @property {{name: string}} spec
 * @property {object} info The reply to `kernel_info_request`.
 * @property {Record<string, string>} words
 */

/** @type {{engine: string, language: string, editions: Edition[], revisions: Record<string, string>}} */
export const site = JSON.parse(PageConfig.getOption("cfkernel"));

/** @param {string} path From the root of the site, which holds the course's folder. */
export function siteUrl(path) {
  return new URL(`../${path}`, PageConfig.getBaseUrl());
}

/** The notebook that the address names. JupyterLite soon takes it out of there. */
export const askedPath = new URLSearchParams(location.search).get("path");

/** The edition to start in: that of the address, or else the site's own. */
export const firstEdition =
  site.editions.find(({ language }) => askedPath?.startsWith(`${language}/`)) ??
  site.editions.find(({ language }) => language === site.language) ??
  site.editions[0];

/** @param {import("@jupyterlab/notebook").NotebookPanel | null} panel */
export function editionOf(panel) {
  const name = panel?.sessionContext.session?.kernel?.name ?? panel?.model?.defaultKernelName;
  return site.editions.find(({ spec }) => spec.name === name);
}

/**
 * @param {Edition} edition
 * @param {string} key
 * @param {Record<string, unknown>} [values]
 */
export function say({ words }, key, values = {}) {
  return words[`course.${key}`].replace(/\{(\w+)\}/g, (_, name) => String(values[name]));
}
