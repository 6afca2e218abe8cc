/**
 * What anywidget imports for each widget. A browser never frees a module, so this one is small, and the widget's real
 * module, which comes as `code`, is imported once for the page.
 */

/** @import { Model } from "./widget.js" */

/** @param {string} code */
function load(code) {
  const modules = (globalThis.cfkernelModules ??= new Map());
  if (!modules.has(code)) modules.set(code, import(URL.createObjectURL(new Blob([code], { type: "text/javascript" }))));
  return modules.get(code);
}

const ignore = () => {};

/**
 * JupyterLab keeps each closed comm for as long as its kernel, and through the comm's handlers the whole model.
 * @param {{comm?: Record<"on_msg" | "on_close", (handler: () => void) => void>}} model
 */
function release({ comm }) {
  comm?.on_msg(ignore);
  comm?.on_close(ignore);
}

export default () => {
  /** @type {any} */
  let widget;
  return {
    /** @param {{model: Model}} context */
    async initialize(context) {
      for (const model of [context.model, context.model.get("layout")]) model?.on?.("destroy", release);
      // A widget that has closed has no code.
      const code = context.model.get("code");
      if (code) widget = (await load(code)).default();
      return widget?.initialize?.(context);
    },
    /** @param {object} context */
    render: (context) => widget?.render?.(context),
  };
};
