/**
 * The page's first script. JupyterLite's settings, listings and notebooks keep their names from build to build, and a
 * browser would take them from its cache, even at a reload.
 */

const CHANGING = /\/jupyter-lite\.json$|\/(files|api\/contents)\//;
const usual = window.fetch.bind(window);

window.fetch = (what, options) =>
  usual(what, typeof what === "string" && CHANGING.test(what) ? { cache: "no-cache", ...options } : options);
