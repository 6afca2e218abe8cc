/** The verdict of a search, and its outcomes. One of them at a time opens in the player. */

/** @import { Finding, Frame, Request, Trace } from "./types.js" */
/** @import { Player } from "./player.js" */

import { html, nothing, render } from "lit-html";
import { fixButton } from "./fix-button.js";
import { History } from "./history.js";
import { findingList } from "./panels/findings.js";
import { icon } from "./panels/icons.js";
import { firstOf } from "./panels/parts.js";
import { replayLine } from "./panels/replay.js";
import { mount } from "./player.js";
import { createShell } from "./shell.js";
import { story } from "./story.js";
import styles from "./styles/search.css";
import { clip, Words } from "./words.js";

/**
 * @typedef {{label: string, failed: boolean, guess?: "right" | "missed", replay?: string, trace?: Trace}} Outcome
 * @typedef {{kind: string, title: string, outcomes: number[]}} Group
 * @typedef {{outcome?: number, trace?: Trace}} Shown
 *
 * @typedef {object} Verdict
 * @property {boolean} complete
 * @property {string} title
 * @property {string[]} notes
 * @property {{kind: string, title: string, lines: string[]}[]} [shortfall] Older recordings lack it.
 * @property {{kind: string, title: string, names: string[], more: string}[]} prediction
 * @property {Outcome[]} outcomes
 * @property {Group[]} groups
 * @property {(Finding & {outcome: number})[]} findings
 * @property {Shown | null} [takenOver]
 */

/** A group shows outcomes until their labels would fill about four rows, and always a few. */
const CHARACTERS_AT_FIRST = 400;
const CHARACTERS_ROUND_A_LABEL = 5;
const LEAST_AT_FIRST = 5;
/** One more click is not worth hiding the end of a list that is short anyway. */
const ALWAYS_WHOLE = 20;

/**
 * @param {HTMLElement} parent
 * @param {Verdict} verdict
 * @param {{messages: Record<string, string>, send?: (request: Request) => void, fixable?: boolean}} options
 *   `send` reaches the kernel.
 */
export function mountSearch(parent, verdict, options) {
  return new Search(parent, verdict, options);
}

class Search {
  #stage = Object.assign(document.createElement("div"), { className: "stage" });
  /** @type {Player | null} */
  #player = null;
  #open = -1;
  #byHand = false;
  /** In a low window, a story takes room that the threads' cards need. */
  #showsStory = true;
  /** Whether the next run from the kernel answers a click here, and is to be scrolled to. */
  #asked = false;
  /** The finding to open on, once its run has arrived. @type {Finding | undefined} */
  #finding;
  #verdict;
  #options;
  #lister;
  #shell;

  /** @param {Parameters<typeof mountSearch>} given */
  constructor(...[parent, verdict, options]) {
    this.#verdict = verdict;
    this.#options = options;
    this.#shell = createShell(parent, "search", styles);
    this.#lister = {
      words: new Words(options.messages),
      viewer: { shown: new Map() },
      change: (/** @type {() => unknown} */ edit) => {
        edit();
        this.#draw();
      },
    };
    this.#open = verdict.takenOver?.outcome ?? -1;
    this.#draw();
    this.show(verdict.takenOver ?? {});
  }

  /**
   * A run from the kernel: one that was not kept, or one that the learner has taken over.
   * @param {Shown} shown
   */
  show({ outcome, trace }) {
    if (!trace || outcome !== this.#open) return;
    const onlyAddsStory = !this.#byHand && !trace.stepping;
    this.#byHand = Boolean(trace.stepping);
    if (!this.#byHand) Object.assign(this.#verdict.outcomes[outcome], { trace, replay: trace.replay });
    this.#draw();
    if (this.#player && onlyAddsStory) this.#player.append([], { story: trace.story });
    else if (this.#player) this.#player.replace(trace);
    else this.#play(trace);
    if (this.#asked) this.#reveal();
    this.#asked = false;
  }

  /** Those of the run that is open, if one is. */
  get header() {
    return this.#player?.header;
  }

  destroy() {
    this.#player?.destroy();
    this.#shell.host.remove();
  }

  /**
   * @param {number} index
   * @param {Finding} [finding]
   */
  #choose(index, finding) {
    this.#player?.destroy();
    [this.#player, this.#open, this.#byHand, this.#finding] = [null, index, false, finding];
    this.#draw();
    if (index < 0) return;
    const { trace } = this.#verdict.outcomes[index];
    if (trace) this.#play(trace);
    if (trace?.story === undefined) this.#ask({ type: "open", outcome: index });
    this.#reveal();
  }

  #reveal() {
    this.#stage.parentElement?.scrollIntoView({ block: "nearest" });
  }

  /** @param {Trace} trace */
  #play(trace) {
    const above = (/** @type {Frame} */ frame) => (this.#showsStory ? story(frame) : "");
    this.#player = mount(this.#stage, trace, { ...this.#options, above });
    if (this.#finding) this.#player.showFinding(this.#finding);
  }

  /** @param {Request} request */
  #ask(request) {
    this.#asked = true;
    this.#options.send?.(request);
  }

  #takeOver = () => {
    this.#ask({ type: "take-over", outcome: this.#open, n: this.#player?.n });
    this.#player?.focus();
  };

  #draw() {
    const { words } = this.#lister;
    const { complete, title, notes, prediction, groups, findings, outcomes } = this.#verdict;
    const show = (/** @type {number} */ index) => this.#choose(findings[index].outcome, findings[index]);
    const historyOf = (/** @type {number} */ index) => new History(outcomes[findings[index].outcome].trace?.events);
    const origin = (/** @type {number} */ index) =>
      words.say("found.origin", { outcome: clip(outcomes[findings[index].outcome].label, 48) });
    const search = html`<section
      class="surface search"
      lang=${words.say("language")}
      aria-label=${title}
      data-complete=${complete}
    >
      <div>
        <p class="verdict">
          <span class="sentence" data-role="verdict">${title}</span>
          <span class="status ${complete ? "running" : "waiting"}">
            ${icon(complete ? "dot" : "pause")}${words.say(complete ? "outcome.complete" : "outcome.incomplete")}
          </span>
        </p>
        <p class="note" data-role="caveat">${notes.join(" ")}</p>
      </div>
      ${prediction.length ? this.#prediction() : ""}${groups.map((group) => this.#group(group))}
      ${this.#open >= 0 ? this.#opened() : groups.length ? html`<p class="quiet">${words.say("outcome.help")}</p>` : ""}
      ${this.#shortfall()}${findingList(this.#lister, findings, { show, historyOf, origin, fix: this.#fixButton() })}
    </section>`;
    render(search, this.#shell.root);
  }

  #fixButton() {
    return this.#options.fixable ? fixButton(this.#lister.words) : "";
  }

  #shortfall() {
    const parts = (this.#verdict.shortfall ?? []).map(
      ({ kind, title, lines }) =>
        html`<section class="panel" data-shortfall=${kind} aria-label=${title}>
          <header>${title}</header>
          <ul>
            ${lines.map((line) => html`<li>${line}</li>`)}
          </ul>
        </section>`,
    );
    return parts.length ? html`<div class="shortfall">${parts}</div>` : "";
  }

  #prediction() {
    const parts = this.#verdict.prediction.map(
      ({ kind, title, names, more }) =>
        html`<p data-guesses=${kind}>
          <b>${icon(kind === "right" ? "check" : kind === "impossible" ? "cross" : "ask")} ${title}</b>
          <span>${names.map((name) => html`<code title=${name}>${clip(name, 48)}</code>`)}${more}</span>
        </p>`,
    );
    return html`<section class="panel prediction">
      <header>${this.#lister.words.say("outcome.prediction")}</header>
      ${parts}
    </section>`;
  }

  /** @param {Group} group */
  #group({ kind, title, outcomes }) {
    let room = CHARACTERS_AT_FIRST;
    const fits = outcomes.filter(
      (index) => (room -= this.#verdict.outcomes[index].label.length + CHARACTERS_ROUND_A_LABEL) > 0,
    );
    const atFirst = outcomes.length <= ALWAYS_WHOLE ? ALWAYS_WHOLE : Math.max(fits.length, LEAST_AT_FIRST);
    const [shown, more] = firstOf(this.#lister, kind, outcomes, atFirst);
    return html`<section class="panel" data-group=${kind} aria-label=${title}>
      <header>
        ${kind === "delay" ? icon("clock") : ""} ${title}
        <span class="count">${this.#lister.words.number(outcomes.length)}</span>
      </header>
      <div class="choices">${shown.map((index) => this.#choice(index))}${more}</div>
    </section>`;
  }

  /** @param {number} index */
  #choice(index) {
    const { label, failed, guess } = this.#verdict.outcomes[index];
    const guessed = guess && this.#lister.words.say(`outcome.${guess}`);
    return html`<button
      data-action="watch"
      data-outcome=${label}
      data-guess=${guess ?? nothing}
      ?data-failed=${failed}
      aria-expanded=${index === this.#open}
      aria-description=${guessed ?? nothing}
      title=${guessed ?? nothing}
      @click=${() => this.#choose(index === this.#open ? -1 : index)}
    >
      ${failed ? html`${icon("warning")}<span>${label}</span>` : html`<code>${label}</code>`}
      ${guess === "right" ? icon("check") : ""}
    </button>`;
  }

  #opened() {
    const { words } = this.#lister;
    const { send } = this.#options;
    const { label, replay, trace } = this.#verdict.outcomes[this.#open];
    let offer;
    if (this.#byHand) {
      offer = html`<button data-action="leave" @click=${() => this.#choose(this.#open)}>
        ${words.say("outcome.back")}
      </button>`;
    } else if (trace && send) {
      offer = html`<button
        data-action="take-over"
        title=${words.say("outcome.take-over.help")}
        @click=${this.#takeOver}
      >
        ${words.say("outcome.take-over")}
      </button>`;
    } else {
      const key = trace ? "outcome.offline" : send ? "outcome.loading" : "outcome.not-kept";
      offer = html`<span class="quiet" data-role="offline">${words.say(key)}</span>`;
    }
    return html`<section class="opened">
      <header>
        <p>${words.say(this.#byHand ? "outcome.yours" : "outcome.watching")} <code>${clip(label, 32)}</code></p>
        ${replay && !trace ? replayLine(words, replay) : ""}${this.#storyButton(trace)}${this.#fixButton()}${offer}
      </header>
      ${this.#stage}
    </section>`;
  }

  /** @param {Trace | undefined} trace */
  #storyButton(trace) {
    if (!trace?.story || this.#byHand) return "";
    const toggle = () => {
      this.#showsStory = !this.#showsStory;
      this.#draw();
      this.#player?.append([], {});
    };
    return html`<button data-action="story" aria-pressed=${this.#showsStory} @click=${toggle}>
      ${trace.story.title}
    </button>`;
  }
}
