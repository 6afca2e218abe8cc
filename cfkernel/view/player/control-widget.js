/** The anywidget front end of `%%cfstep` and `%%cfexplore`. It sends the learner's moves, and shows the answers. */

/** @import { Request } from "./types.js" */
/** @import { Model } from "./widget.js" */

import { mount } from "./player.js";
import { mountSearch } from "./search.js";

export function controlWidget() {
  return {
    /** @param {{model: Model, el: HTMLElement}} context */
    render({ model, el }) {
      const options = {
        messages: model.get("messages"),
        send: (/** @type {Request} */ request) => model.send(request),
      };
      const fault = el.appendChild(document.createElement("div"));
      const search = model.get("search");
      const view = search ? mountSearch(el, search, options) : mount(el, model.get("shown").trace, options);
      const update = () => {
        const shown = model.get("shown");
        fault.textContent = shown.fault ?? "";
        if ("show" in view) view.show(shown);
        else view.replace(shown.trace);
      };
      model.on("change:shown", update);
      return () => {
        model.off("change:shown", update);
        view.destroy();
      };
    },
  };
}
