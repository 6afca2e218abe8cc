/** Draws a recording's picture, also in an untrusted notebook: inside an `img`, an SVG runs and loads nothing. */

/** @import { IRenderMime } from "@jupyterlab/rendermime-interfaces" */

import { Widget } from "@lumino/widgets";

class Picture extends Widget {
  /** @param {IRenderMime.IMimeModel} model */
  async renderModel({ data, trusted }) {
    // A trusted notebook has the player instead.
    if (trusted) return this.node.replaceChildren();
    const svg = String(data["image/svg+xml"] ?? "");
    const image = new Image();
    image.src = `data:image/svg+xml,${encodeURIComponent(svg)}`;
    image.alt = new DOMParser().parseFromString(svg, "image/svg+xml").querySelector("title")?.textContent ?? "";
    image.style.maxWidth = "100%";
    this.node.replaceChildren(image);
  }
}

/** @type {IRenderMime.IExtension} */
export default {
  id: "cfkernel-highlighter:picture",
  description: "Draws the timeline of a CFML run where its player cannot run.",
  rank: 0,
  dataType: "json",
  rendererFactory: {
    safe: true,
    mimeTypes: ["application/vnd.cfkernel.picture+json"],
    createRenderer: () => new Picture(),
  },
};
