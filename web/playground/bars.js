/** What stands round the editor and the outputs. */

/** @import { Playground } from "./playground.js" */
/** @import { IconName } from "../../cfkernel/view/player/panels/icons.js" */

import { html, nothing } from "lit-html";
import { icon } from "../../cfkernel/view/player/panels/icons.js";
import { clip } from "../../cfkernel/view/player/words.js";
import { isDark, LANGUAGES } from "./preferences.js";

/** @type {[import("./link.js").Command, IconName][]} */
const COMMANDS = [
  ["run", "play"],
  ["step", "forward"],
  ["explore", "onward"],
  ["fix", "check"],
];

/** @type {(words: Playground["words"], command: string) => string} */
const nameOf = (words, command) => words.say(command === "fix" ? "found.fix" : `playground.${command}`);

/** @param {Event} event */
const chosen = (event) => /** @type {HTMLSelectElement} */ (event.target).value;

/** @param {Playground} page */
export function masthead(page) {
  const { words, language } = page;
  const others = Object.entries(LANGUAGES).filter(([code]) => code !== language);
  const theme = words.say(isDark() ? "playground.light" : "playground.dark");
  return html`<svg class="logo" viewBox="0 0 32 32" aria-hidden="true">
      <path d="M3 9h6c7 0 7 14 14 14h6" />
      <path d="M3 23h6c7 0 7-14 14-14h6" />
    </svg>
    <h1>cfkernel</h1>
    <p class="tagline">${words.say("playground.tagline")}</p>
    <nav>
      ${others.map(
        ([code, name]) =>
          html`<button class="plain" data-action="language" lang=${code} @click=${() => page.speak(code)}>
            <span class="wide">${name}</span><span class="narrow">${name.split(" ").at(-1)}</span>
          </button>`,
      )}
      <button class="plain" data-action="theme" aria-label=${theme} title=${theme} @click=${page.switchTheme}>
        <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
          <circle cx="8" cy="8" r="6.5" />
          <path fill="currentColor" d="M8 1.5a6.5 6.5 0 0 1 0 13z" />
        </svg>
      </button>
      <a class="button course" data-action="course" href="course/lab/index.html?path=${language}/00-index.ipynb">
        <span class="wide">${words.say("playground.course")}</span>
        <span class="narrow">${words.say("playground.course.short")}</span>${icon("forward")}
      </a>
    </nav>`;
}

/** @param {Playground} page */
export function menu(page) {
  const { words, examples, choice, language } = page;
  const when = new Intl.DateTimeFormat(language, { dateStyle: "medium", timeStyle: "short" });
  /** @type {(value: string, label: string) => unknown} */
  const option = (value, label) => html`<option value=${value}>${label}</option>`;
  const drafts = page.drafts.all.map(({ id, code, origin, changed }) => {
    const start = Object.hasOwn(examples, origin) ? examples[origin].title : code.trim().split("\n")[0];
    return option(id, `✎ ${clip(start, 32)} · ${when.format(changed)}`);
  });
  const about = Object.hasOwn(examples, page.origin) ? examples[page.origin].about : "";
  return html`<select
      aria-label=${words.say("playground.menu")}
      @change=${(/** @type {Event} */ event) => page.choose(chosen(event))}
    >
      ${choice === "link" ? option("link", words.say("playground.from-link")) : ""}
      <optgroup label=${words.say("playground.examples")}>
        ${Object.entries(examples).map(([name, { title }]) => option(name, title))}
      </optgroup>
      <optgroup label=${words.say("playground.yours")}>${option("new", words.say("playground.new"))}${drafts}</optgroup>
    </select>
    <p class="about" data-role="about">
      ${about || words.say(choice === "link" ? "playground.about.link" : "playground.about.yours")}
    </p>`;
}

/** @param {Playground} page */
export function toolbar(page) {
  const { words, runner } = page;
  const commands = COMMANDS.map(
    ([command, picture]) =>
      html`<button
        class=${command === "run" ? "primary" : ""}
        data-command=${command}
        data-waiting=${runner.waiting?.opening.command === command || nothing}
        title=${words.say(`playground.${command}.help`)}
        @click=${() => page.order({ command })}
      >
        ${icon(picture)}${nameOf(words, command)}
      </button>`,
  );
  return html`${commands}
    <button data-command="stop" aria-disabled=${!runner.canStop} @click=${() => runner.stop()}>
      ${icon("stop")}${words.say("offer.stop")}
    </button>
    <button data-command="share" title=${words.say("playground.share.help")} @click=${page.share}>
      ${icon("link")}${words.say("playground.share")}
    </button>`;
}

/** @param {Playground} page */
export function status(page) {
  const { words, runner } = page;
  const { stage, share, text } = runner.loading;
  const isLoading = stage === "download" || stage === "start";
  const label = words.say(`playground.loading.${isLoading ? stage : "start"}`);
  const loading = html`<label class="loading">
    ${label}<progress value=${share}></progress><span class="share">${Math.round(share * 100)}%</span>
  </label>`;
  const failed = html`<span class="failed" role="alert">
    ${text} <button data-action="retry" @click=${() => runner.retry()}>${words.say("playground.retry")}</button>
  </span>`;
  return html`<span role="status" data-role="situation">${words.say(`playground.status.${page.status}`)}</span>
    ${isLoading ? loading : stage === "failed" ? failed : ""}`;
}

/** @param {Playground} page */
export function notices(page) {
  const { words, notice } = page;
  const close = html`<button class="plain" aria-label=${words.say("playground.close")} @click=${page.dismiss}>
    ${icon("cross")}
  </button>`;
  return html`${notice ? html`<p data-role="notice">${icon("warning")}<span>${notice}</span>${close}</p>` : ""}
  ${page.drafts.areKept ? "" : html`<p data-role="unkept">${icon("warning")}${words.say("playground.unkept")}</p>`}`;
}

/**
 * Stands where the outputs will.
 * @param {Playground} page
 */
export function guide({ words, isBlank }) {
  const rows = COMMANDS.map(
    ([command, picture]) =>
      html`<dt>${icon(picture)}${nameOf(words, command)}</dt>
        <dd>${words.say(`playground.${command}.help`)}</dd>`,
  );
  return isBlank ? html`<dl>${rows}</dl>` : "";
}
