/** The page's state: whose code is in the editor, and which run stands beside it. */

/** @import { Command, Opening, Shared } from "./link.js" */

import { render } from "lit-html";
import { offerToInsert } from "../../cfkernel/view/player/inserting.js";
import { Words } from "../../cfkernel/view/player/words.js";
import { guide, masthead, menu, notices, status, toolbar } from "./bars.js";
import { withFix } from "./cells.js";
import { Drafts } from "./drafts.js";
import { Editor } from "./editor.js";
import { LinkFault, readFragment } from "./link.js";
import { Outputs } from "./outputs.js";
import { isDark, preferLanguage, useTheme } from "./preferences.js";
import { Runner } from "./runner.js";
import { share, withLimits } from "./sharing.js";
import { store, stored } from "./storage.js";

/**
 * @typedef {{title: string, about: string, code: string, outputs: Record<string, string>[]}} Example
 * @typedef {{messages: Record<string, string>, examples: Record<string, Example>}} Edition
 * @typedef {{outputs: Outputs, code: string, command: Command | "recorded"}} Shown
 */

const WIDE = matchMedia("(min-width: 1000px) and (min-height: 500px)");

/** @param {string} id */
const part = (id) => /** @type {HTMLElement} */ (document.getElementById(id));

export class Playground {
  drafts = new Drafts();
  /** An example's name, a draft's id, `link` or `new`. */
  choice = "new";
  /** The example that the code began as, if any. */
  origin = "";
  #notice = "";
  #justFixed = false;
  /** @type {Shown | null} */
  #shown = null;
  #editor = new Editor(part("editor"), {
    onEdit: (before) => this.#keep(before),
    onRun: () => this.order({ command: "run" }),
  });
  #editions;

  /**
   * @param {Record<string, Edition>} editions
   * @param {string} language
   * @param {URL} engine
   */
  constructor(editions, language, engine) {
    this.#editions = editions;
    this.language = language;
    this.words = new Words(editions[language].messages);
    this.runner = new Runner(engine, language, () => queueMicrotask(this.#draw));
    offerToInsert(() => this.#putFix);
    addEventListener("hashchange", () => this.#openAddress());
    addEventListener("storage", this.#draw);
    addEventListener("beforeunload", (event) => this.drafts.areKept || event.preventDefault());
    WIDE.addEventListener("change", this.#draw);
    this.#wordEditor();
    this.#openAddress();
  }

  get examples() {
    return this.#editions[this.language].examples;
  }

  get notice() {
    return this.#notice && withLimits(this.words, this.#notice);
  }

  get status() {
    const { runner } = this;
    if (runner.waiting && runner.loading.stage !== "ready") return "waiting";
    if (!this.#shown) return "empty";
    if (runner.busy && this.#shown.command !== "recorded") return `busy.${this.#shown.command}`;
    if (this.#isStale) return this.#justFixed ? "fixed" : "stale";
    return (this.#shown.command !== "recorded" && this.#shown.outputs.ending) || this.#shown.command;
  }

  get isBlank() {
    return !this.#shown;
  }

  /** @param {string} choice */
  choose(choice) {
    const example = Object.hasOwn(this.examples, choice) ? this.examples[choice] : undefined;
    const draft = this.drafts.find(choice);
    this.#open(example || draft ? choice : "new", example?.code ?? draft?.code ?? "", example ? choice : draft?.origin);
    this.#remember();
    if (example) this.#playRecording(example);
    this.#draw();
  }

  /** @param {Opening} opening */
  order(opening) {
    this.#give(opening, this.#editor.code);
    if (!WIDE.matches) part("result").scrollIntoView({ block: "start" });
  }

  /** @param {string} language */
  speak(language) {
    preferLanguage(language);
    this.language = language;
    this.words = new Words(this.#editions[language].messages);
    this.#wordEditor();
    const shown = this.#shown;
    // The kernel words a run's findings, so the same run is made again.
    if (shown?.command === "recorded") this.#playRecording(this.examples[this.origin]);
    else if (shown && !this.runner.waiting) {
      const { command, code, outputs } = shown;
      const isSearch = command === "explore" || command === "fix";
      const { replay } = outputs;
      this.#give(replay && (!isSearch || replay.command === "step") ? replay : { command }, code);
    }
    this.#draw();
  }

  switchTheme = () => {
    useTheme(isDark() ? "light" : "dark");
    this.#draw();
  };

  dismiss = () => {
    this.#notice = "";
    this.#draw();
  };

  share = () => {
    const { code } = this.#editor;
    share(/** @type {HTMLDialogElement} */ (part("share")), this.words, { code, ...this.#openingFor(code) });
  };

  /**
   * What shows the run that is on show, or is about to be, if it is of this code.
   * @param {string} code
   * @returns {Opening | undefined}
   */
  #openingFor(code) {
    const [{ waiting }, shown] = [this.runner, this.#shown];
    if (shown?.code !== code) return waiting?.code === code ? waiting.opening : undefined;
    return shown.outputs.replay ?? { command: shown.command === "recorded" ? "run" : shown.command };
  }

  /**
   * @param {Opening} opening
   * @param {string} code
   */
  #give(opening, code) {
    const show = () => this.#show(code, opening.command, { onDraw: this.#draw });
    this.runner.give({ code, opening, begin: () => ({ outputs: show(), language: this.language }), end: this.#draw });
  }

  get #isStale() {
    return Boolean(this.#shown) && this.#shown?.code !== this.#editor.code;
  }

  /** A link, or else what this tab last showed, or else what any tab did. */
  async #openAddress() {
    const fragment = location.hash.slice(1);
    let notice = "";
    try {
      if (fragment) {
        const shared = await readFragment(fragment);
        if (fragment === location.hash.slice(1)) this.#openLink(shared);
        return;
      }
    } catch (fault) {
      if (!(fault instanceof LinkFault)) throw fault;
      notice = `playground.link.${fault.kind}`;
    }
    const known = [history.state?.choice, stored("choice")].find(
      (each) => typeof each === "string" && (Object.hasOwn(this.examples, each) || this.drafts.find(each)),
    );
    this.choose(known ?? Object.keys(this.examples)[0]);
    this.#notice = notice;
    this.#draw();
  }

  /** @param {Shared} shared */
  #openLink({ code, command, schedule, seed }) {
    this.#open("link", code);
    history.replaceState({ isLink: true }, "");
    if (command) this.order({ command, schedule, seed });
    this.#draw();
  }

  /**
   * @param {string} choice
   * @param {string} code
   */
  #open(choice, code, origin = "") {
    this.runner.stop();
    this.#shown?.outputs.destroy();
    [this.choice, this.origin, this.#shown, this.#notice] = [choice, origin, null, ""];
    this.#editor.open(code);
  }

  /** @param {Example} example */
  #playRecording({ code, outputs }) {
    const shown = this.#show(code, "recorded", { autoplay: true });
    for (const bundle of outputs) shown.show(bundle);
  }

  /**
   * @param {string} code
   * @param {Shown["command"]} command
   * @param {ConstructorParameters<typeof Outputs>[2]} options
   */
  #show(code, command, options) {
    this.#shown?.outputs.destroy();
    const outputs = new Outputs(part("outputs"), this.#editions[this.language].messages, options);
    this.#shown = { outputs, code, command };
    return outputs;
  }

  /** @param {string} before */
  #keep(before) {
    const id = this.drafts.keep(this.choice, { before, code: this.#editor.code, origin: this.origin });
    this.#justFixed = false;
    if (id !== this.choice) {
      this.choice = id;
      this.#remember();
    }
    this.#draw();
  }

  /** The link leaves the address, or a reload would open it in the place of this choice. */
  #remember() {
    const { choice } = this;
    store("choice", choice);
    history[this.#leavesLink ? "pushState" : "replaceState"]({ choice }, "", location.pathname + location.search);
  }

  /** Back then returns to it. */
  get #leavesLink() {
    return Boolean(location.hash) && history.state?.isLink === true;
  }

  /** @param {string[]} cells */
  #putFix = (cells) => {
    if (!this.#shown) return;
    const fixed = withFix(this.#shown.code, cells);
    if (fixed !== this.#editor.code) {
      // The code without the fix, and whatever was typed since the search, stays a draft of its own.
      this.choice = "new";
      this.#editor.rewrite(fixed);
    }
    this.#justFixed = true;
    this.#draw();
    if (WIDE.matches) this.#editor.focus();
    else part("source").scrollIntoView({ block: "start" });
  };

  #wordEditor() {
    this.#editor.word({ label: this.words.say("playground.editor"), hint: this.words.say("playground.editor.hint") });
  }

  #draw = () => {
    const { words, runner } = this;
    const { stage } = runner.loading;
    document.title = words.say("playground.title");
    document.documentElement.lang = this.language;
    document.documentElement.dataset.engine = stage === "ready" || stage === "failed" ? stage : "loading";
    for (const [id, bar] of Object.entries({ masthead, menu, toolbar, status, notices, guide }))
      render(bar(this), part(id));
    const select = /** @type {HTMLSelectElement} */ (part("menu").querySelector("select"));
    select.value = this.choice;
    if (select.selectedIndex < 0) select.value = "new";
    part("result").ariaLabel = words.say("playground.result");
    part("source").ariaLabel = words.say("playground.editor");
    part("window").toggleAttribute("data-cfkernel-window", WIDE.matches);
    const command = this.#shown?.command;
    const state = runner.waiting ? "waiting" : command === "recorded" ? command : runner.busy ? "busy" : "done";
    Object.assign(part("outputs").dataset, { state, shows: command ?? "", stale: this.#isStale });
  };
}
