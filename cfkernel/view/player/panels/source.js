/** The source, with a marker where each thread stands. */

/** @import { Frame, Header } from "../types.js" */

import { html } from "lit-html";
import { threadTag } from "./parts.js";

const MOST_MARKERS = 6;

/** @type {WeakMap<object, string[]>} */
const splitSources = new WeakMap();

/**
 * @param {Header} header
 * @param {number} src
 */
export function linesOf({ sources }, src) {
  const file = sources[src];
  if (!file) return [];
  if (!splitSources.has(file))
    splitSources.set(
      file,
      file.text
        .trimEnd()
        .replaceAll("\t", "    ")
        .split(/\r\n|\r|\n/),
    );
  return splitSources.get(file) ?? [];
}

/** @param {Frame} frame */
export function source(frame) {
  const { words, header } = frame;
  if (!header.sources.length) return "";
  const standing = threadsByLine(frame);
  // In the playground, blank lines stand for the cells above, so that the numbers are the editor's.
  const firstLines = header.sources.map((_, src) => linesOf(header, src).findIndex(Boolean));
  return html`<div class="source pane" role="region" tabindex="0" aria-label=${words.say("player.source")}>
    ${header.sources.map(({ name }, src) => [
      src ? html`<p class="source-name">${name}</p>` : "",
      linesOf(header, src).map((text, index) =>
        index < firstLines[src] ? "" : line(frame, src, index + 1, text, standing.get(`${src}:${index + 1}`)),
      ),
    ])}
  </div>`;
}

/**
 * The thread that took this step comes first on its line. A thread that ended well has no place.
 * @param {Frame} frame
 */
function threadsByLine({ moment, event }) {
  /** @type {Map<string, string[]>} */
  const standing = new Map();
  for (const [id, { src, line }] of moment.positions) {
    const thread = moment.threads.get(id);
    if (thread?.ended != null && !thread.error && id !== event?.by) continue;
    const ids = standing.get(`${src}:${line}`) ?? [];
    standing.set(`${src}:${line}`, ids);
    if (id === event?.by) ids.unshift(id);
    else ids.push(id);
  }
  return standing;
}

/**
 * @param {Frame} frame
 * @param {number} src
 * @param {number} number
 * @param {string} text
 * @param {string[]} ids
 */
function line(frame, src, number, text, ids = []) {
  const current = ids.length > 0 && ids[0] === frame.event?.by;
  const others = ids.length - MOST_MARKERS;
  return html`<div
    class="line c${frame.history.lives.get(ids[0])?.colour ?? 0}"
    style="--indent:${text.search(/\S|$/)}"
    data-src=${src}
    data-source-line=${number}
    aria-current=${current ? "step" : "false"}
  >
    <span class="number">${number}</span><code>${text.trim()}</code>
    <span class="markers" data-role="markers">
      ${ids.slice(0, MOST_MARKERS).map((id) => threadTag(frame, id))}${others > 0 ? `+${others}` : ""}
    </span>
  </div>`;
}
