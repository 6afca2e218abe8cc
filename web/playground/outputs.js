/** Shows a run's outputs as a notebook would, with the player that is bundled here in place of each one's script. */

/** @import { View } from "../../cfkernel/view/player/stage.js" */
/** @import { Opening } from "./link.js" */

import { FixOffer } from "../../cfkernel/view/player/fix-offer.js";
import { mountContent } from "../../cfkernel/view/player/content.js";
import { Stage } from "../../cfkernel/view/player/stage.js";
import { unpack } from "../../cfkernel/view/player/unpack.js";
import { recall, remember } from "../../cfkernel/view/player/viewer.js";

/**
 * @typedef {Record<string, any>} Bundle
 * @typedef {{node: HTMLElement, shower?: Stage | FixOffer, reading: Promise<void>}} Place
 */

const AUTOPLAY = "playground-autoplay";
// eslint-disable-next-line no-control-regex
const EMPHASIS = /\x1b\[\d*m/;

export class Outputs {
  /** @type {Map<string, Place>} */
  #places = new Map();
  /** @type {View} */
  #view;
  /** The kernel may yet renew an output that has given way to the next run's. */
  #destroyed = false;
  #node;
  #messages;
  #autoplay;
  #onDraw;

  /**
   * @param {HTMLElement} node
   * @param {Record<string, string>} messages
   * @param {{autoplay?: boolean, onDraw?: () => void}} options
   */
  constructor(node, messages, { autoplay = false, onDraw } = {}) {
    this.#node = node;
    this.#messages = messages;
    this.#autoplay = autoplay && !matchMedia("(prefers-reduced-motion: reduce)").matches;
    this.#onDraw = onDraw;
  }

  /**
   * What repeats the run in the player, if one is open.
   * @returns {Opening | undefined}
   */
  get replay() {
    const header = this.#view?.header;
    const [, option, value] = /--(schedule|seed) (\S+)/.exec(header?.replay ?? "") ?? [];
    return option ? { command: header?.stepping ? "step" : "run", [option]: value } : undefined;
  }

  /** @returns {"error" | "stopped" | "silent" | undefined} What there is to say about how the run ended. */
  get ending() {
    if (this.#node.querySelector(":scope > .error")) return "error";
    if (this.#node.querySelector(":scope > .remark")) return "stopped";
    return this.#node.querySelector(":scope > :not(:empty)") ? undefined : "silent";
  }

  /** Resolves once every recording so far is drawn. */
  async drawn() {
    await Promise.all([...this.#places.values()].map(({ reading }) => reading));
  }

  /**
   * Adds an output, or renews the one with that id.
   * @param {Bundle} bundle
   * @param {string} [id]
   */
  show(bundle, id) {
    if (this.#destroyed) return;
    const place = this.#place(id);
    const markup = bundle["text/html"] && new DOMParser().parseFromString(bundle["text/html"], "text/html").body;
    const packed = markup?.querySelector?.(":scope > [data-cfkernel-recording]")?.dataset.cfkernelRecording;
    if (packed) {
      place.reading = place.reading.then(() => this.#record(place, packed)).catch(reportError);
      return;
    }
    place.shower?.destroy();
    place.shower = undefined;
    if (markup) {
      // The kernel has sanitised it. A link in it must not take the playground's place.
      for (const link of markup.querySelectorAll("a")) Object.assign(link, { target: "_blank", rel: "noopener" });
      place.node.replaceChildren(...markup.childNodes);
    } else {
      const text = bundle["text/plain"];
      place.node.replaceChildren(...(text ? [element("pre", text)] : []));
    }
    place.node.className = "text";
  }

  /**
   * @param {string} report In which the terminal's codes mark what is bold.
   * @param {"error" | "remark"} kind
   */
  report(report, kind) {
    if (this.#destroyed) return;
    const pieces = report.split(EMPHASIS).map((piece, index) => (index % 2 ? element("b", piece) : piece));
    const { node } = this.#place();
    node.className = kind;
    node.append(element("pre", ...pieces));
  }

  destroy() {
    this.#destroyed = true;
    for (const { shower } of this.#places.values()) shower?.destroy();
    this.#places.clear();
    this.#node.replaceChildren();
  }

  #place(id = `unnamed ${this.#places.size}`) {
    let place = this.#places.get(id);
    if (!place) {
      place = { node: this.#node.appendChild(document.createElement("div")), reading: Promise.resolve() };
      this.#places.set(id, place);
    }
    return place;
  }

  /**
   * @param {Place} place
   * @param {string} packed
   */
  async #record(place, packed) {
    const content = JSON.parse(await unpack(packed));
    const { node } = place;
    if (!node.isConnected) return;
    if (!place.shower) {
      node.replaceChildren();
      node.className = content.fixes ? "fixes" : "recording";
      place.shower = content.fixes
        ? new FixOffer(node, this.#messages, this.#node)
        : new Stage(node, this.#mount, this.#messages);
    }
    place.shower.record(content);
    this.#onDraw?.();
  }

  /** @type {import("../../cfkernel/view/player/stage.js").Mount} */
  #mount = (content, parent, options) => {
    if (this.#autoplay) remember(AUTOPLAY, { ...recall(null), step: 0, playing: true });
    return (this.#view = mountContent(content, parent, this.#autoplay ? { ...options, key: AUTOPLAY } : options));
  };
}

/**
 * @param {string} tag
 * @param {...(string | Node)} children
 */
function element(tag, ...children) {
  const made = document.createElement(tag);
  made.append(...children);
  return made;
}
