/** The source, with a marker where each thread stands. */

/** @import { Frame, Header } from "../types.js" */

import { html } from "lit-html";
import { threadTag } from "./parts.js";

const MOST_MARKERS = 3;
/** The markers' column, and what a marker or a count adds to a name, in characters. */
const GUTTER = 30;
const MARKER_PADDING = 2.5;
/** In pixels, as the style sheet has them: a character of a marker and of code, and the rest of a line. */
const MARKER_CHARACTER = 8.5;
const CODE_CHARACTER = 9.65;
const MARGINS = 86;
/** Up to this width, code is as small as the markers. */
const NARROW = 800;

/** @type {WeakMap<object, string[]>} */
const splitSources = new WeakMap();
/** The line last scrolled to, so that a viewer who scrolls away is left alone. @type {WeakMap<Element, Element>} */
const revealed = new WeakMap();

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

/**
 * @param {Frame} frame
 * @param {number} width The player's, in pixels.
 */
export function source(frame, width) {
  const { words, header } = frame;
  if (!header.sources.length) return "";
  const standing = threadsByLine(frame);
  const gutter = gutterFor(frame, width);
  return html`<div
    class="source"
    style="--gutter:${gutter.width}"
    role="region"
    tabindex="0"
    aria-label=${words.say("player.source")}
  >
    ${header.sources.map(({ name }, src) => [
      src ? html`<p class="source-name">${name}</p>` : "",
      linesOf(header, src).map((text, index) =>
        line(frame, gutter.markers, src, index + 1, text, standing.get(`${src}:${index + 1}`)),
      ),
    ])}
  </div>`;
}

/**
 * Fewer markers with whole names say more than many with cut ones. All but one give way to the longest line, so
 * that it does not wrap. The width is the same at every moment.
 * @param {Frame} frame
 * @param {number} width
 */
function gutterFor({ header, history: { lives } }, width) {
  const longest = linesOf(header, 0).reduce((most, text) => Math.max(most, text.length), 0);
  const room = (width - MARGINS - longest * (width > NARROW ? CODE_CHARACTER : MARKER_CHARACTER)) / MARKER_CHARACTER;
  let marker = 0;
  for (const { name } of lives.values()) marker = Math.max(marker, Math.min(name.length + MARKER_PADDING, GUTTER));
  /** @param {number} markers */
  const widthOf = (markers) => markers * marker + (lives.size > markers ? MARKER_PADDING + 1 : 0);
  let markers = Math.min(Math.floor(GUTTER / (marker || 1)), MOST_MARKERS, lives.size);
  while (markers > 1 && widthOf(markers) > room) markers--;
  return { markers, width: widthOf(markers) };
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
 * @param {number} markers
 * @param {number} src
 * @param {number} number
 * @param {string} text
 * @param {string[]} ids
 */
function line(frame, markers, src, number, text, ids = []) {
  const current = ids.length > 0 && ids[0] === frame.event?.by;
  const others = ids.length - markers;
  return html`<div
    class="line c${frame.history.lives.get(ids[0])?.colour ?? 0}"
    data-src=${src}
    data-source-line=${number}
    aria-current=${current ? "step" : "false"}
  >
    <span class="markers" data-role="markers">
      ${ids.slice(0, markers).map((id) => threadTag(frame, id))}${others > 0 ? `+${others}` : ""}
    </span>
    <span class="number">${number}</span><code style="--indent:${text.search(/\S|$/)}">${text}</code>
  </div>`;
}

/**
 * Scrolls only the source's own box: `scrollIntoView` would move the notebook too.
 * @param {HTMLElement} root
 */
export function revealCurrentLine(root) {
  const line = root.querySelector('.line[aria-current="step"]');
  const box = line?.parentElement;
  if (!(line instanceof HTMLElement) || !box?.clientHeight || revealed.get(box) === line) return;
  revealed.set(box, line);
  const top = line.offsetTop - box.scrollTop;
  if (top < 0 || top + line.offsetHeight > box.clientHeight) box.scrollTop = line.offsetTop - box.clientHeight / 2;
}
