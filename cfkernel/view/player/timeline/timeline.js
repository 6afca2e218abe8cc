/** The timeline: lanes that are drawn again only when the run or the axis changes, under a moving cursor. */

/** @import { Frame } from "../types.js" */
/** @import { Band } from "./bands.js" */
/** @import { Plot } from "./shapes.js" */

import { html } from "lit-html";
import { guard } from "lit-html/directives/guard.js";
import { arrange } from "./bands.js";
import { LEAST_TIMED_MS, MARGIN, stepScale, timeScale } from "./scales.js";
import { ROOMY_STEP, shapes } from "./shapes.js";

const NAMES_WIDTH = 122;
/** The player's padding and borders. */
const CHROME_WIDTH = 16;
/** The lanes' share of the height that the player may take, and what the moves of a run by hand take from it. */
const LANES_SHARE = 0.18;
const MOVES_HEIGHT = 120;
/** Room for the label of a wait that outlasts the run, such as a retry that is days away. */
const PENDING_WIDTH = 170;
const ZOOMED_STEP = 32;
const KEYS = ["read", "write", "wait", "start", "join"];
const LOCK_KEYS = ["held", "handover"];

export class Timeline {
  /** @type {Plot | undefined} */
  #plot;
  #signature = "";
  /** The first step in view while zoomed. */
  #first = 0;

  /**
   * @param {Frame} frame
   * @param {number} playerWidth
   * @param {number} playerHeight
   */
  draw(frame, playerWidth, playerHeight) {
    const { words, history, header, viewer } = frame;
    if (history.last < 0) return "";
    const axis = viewer.axis ?? (header.now >= LEAST_TIMED_MS && !header.stepping ? "time" : "steps");
    const width = Math.max(playerWidth - NAMES_WIDTH - CHROME_WIDTH, 4 * MARGIN);
    const height = Math.round((playerHeight - (header.stepping ? MOVES_HEIGHT : 0)) * LANES_SHARE);
    const zoomable = axis === "steps" && (width - 2 * MARGIN) / history.last < ROOMY_STEP;
    const plot = this.#plotFor(frame, axis, width, height, zoomable && viewer.zoomed);
    const cursor = plot.scale.cursor(frame);
    return html`<section class="timeline" aria-label=${words.say("timeline.title")} data-axis=${axis}>
      <div class="lanes" style="grid-template-columns:${NAMES_WIDTH}px minmax(0,1fr)">
        <div>
          <div class="joined axes">${axisButton(frame, "time", axis)}${axisButton(frame, "steps", axis)}</div>
          ${plot.bands.map((band) => bandName(frame, band))}
        </div>
        <div class="plot" data-role="plot" @pointerdown=${this.#scrubber(frame)} @pointermove=${this.#scrubber(frame)}>
          <svg width=${width} height=${plot.height} role="img" aria-label=${words.say("timeline.label")}>
            ${guard([plot], () => shapes(plot))}
          </svg>
          <div
            class="cursor"
            ?data-thin=${plot.scale.stepWidth < ROOMY_STEP}
            ?data-at-end=${frame.transport.following}
            style="transform:translateX(${cursor}px)"
          ></div>
        </div>
      </div>
      <div class="legend">${legend(frame)}${cutButton(frame)}${zoomable ? zoomButton(frame) : ""}</div>
    </section>`;
  }

  /**
   * @param {Frame} frame
   * @param {"time" | "steps"} axis
   * @param {number} width
   * @param {number} height
   * @param {boolean} zoomed
   */
  #plotFor(frame, axis, width, height, zoomed) {
    const { history, header, moment, viewer, transport } = frame;
    const pending = !transport.live && [...history.lives.values()].some((life) => life.end === null);
    const room = width - (pending ? Math.min(PENDING_WIDTH, width / 3) : 0);
    const count = zoomed ? Math.floor(room / ZOOMED_STEP) : history.last + 1;
    if (moment.step < this.#first || moment.step >= this.#first + count) this.#first = moment.step - (count >> 1);
    this.#first = Math.max(Math.min(this.#first, history.last + 1 - count), 0);
    const signature = [
      axis,
      width,
      height,
      this.#first,
      count,
      history.last,
      header.now,
      header.state,
      ...viewer.pinned,
    ].join();
    if (!this.#plot || signature !== this.#signature) {
      const scale = axis === "time" ? timeScale(frame, room) : stepScale(frame, room, this.#first, count);
      this.#plot = { frame, scale, width, ...arrange(frame, height) };
      this.#signature = signature;
    }
    return this.#plot;
  }

  /** @param {Frame} frame */
  #scrubber({ transport, change }) {
    return (/** @type {PointerEvent} */ event) => {
      const area = /** @type {HTMLElement} */ (event.currentTarget);
      if (event.type === "pointerdown" && event.button === 0) area.setPointerCapture(event.pointerId);
      if (!area.hasPointerCapture(event.pointerId) || !this.#plot) return;
      // Slides scale the whole page, so pixels on the screen are not the drawing's.
      const { left, width } = area.getBoundingClientRect();
      const moment = this.#plot.scale.momentAt(((event.clientX - left) / width) * area.offsetWidth);
      change(() => transport.seek(...moment));
    };
  }
}

/**
 * @param {Frame} frame
 * @param {"time" | "steps"} axis
 * @param {string} current
 */
function axisButton({ words, viewer, change }, axis, current) {
  const choose = () => change(() => (viewer.axis = axis));
  return html`<button data-action=${axis} aria-pressed=${axis === current} @click=${choose}>
    ${words.say(`timeline.${axis}`)}
  </button>`;
}

/** @param {Frame} frame */
function zoomButton({ words, viewer, change }) {
  const toggle = () => change(() => (viewer.zoomed = !viewer.zoomed));
  return html`<button data-action="zoom" aria-pressed=${viewer.zoomed} @click=${toggle}>
    ${words.say("timeline.zoom")}
  </button>`;
}

/** @param {Frame} frame */
function cutButton({ words, history: { cut }, transport, change }) {
  if (!cut) return "";
  return html`<button class="caution" data-action="cut" @click=${() => change(() => transport.seek(cut.from))}>
    ${words.say("timeline.cut.show")}
  </button>`;
}

/**
 * @param {Frame} frame
 * @param {Band} band
 */
function bandName({ words, history, event }, { lives, height }) {
  const [{ name, colour }] = lives;
  const label = lives.length > 1 ? words.say("group.title", { count: words.number(lives.length) }) : name;
  return html`<div
    class="lane-name c${colour}"
    data-lane=${label}
    title=${label}
    aria-current=${lives.length === 1 && lives[0].id === event?.by ? "step" : "false"}
    style="height:${height}px"
  >
    <bdi>${history.shortName(label)}</bdi
    >${lives.length > 1 ? html`<small>${name} … ${lives.at(-1)?.name}</small>` : ""}
  </div>`;
}

/** @param {Frame} frame */
function legend({ words, history }) {
  const keys = history.hasLocks ? [...KEYS, ...LOCK_KEYS] : KEYS;
  return keys.map((key) => html`<span><i class="key-${key}"></i>${words.say(`timeline.key.${key}`)}</span>`);
}
