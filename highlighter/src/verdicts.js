/**
 * Keeps each verdict about the code on screen, which a kernel sees only when it is run. The notebook's own outputs are
 * changed, so that what is saved or exported is true too. docs/outputs.md has the format.
 */

/** @import { ICodeCellModel } from "@jupyterlab/cells" */
/** @import { INotebookModel, NotebookPanel } from "@jupyterlab/notebook" */

import { INotebookTracker } from "@jupyterlab/notebook";

import { answerIn, contenders, standing } from "./answers.js";

const VERDICT = "application/vnd.cfkernel.verdict+json";
const UNMARKED_PASS = /^<div data-verdict="passed".*?<strong>[^<]*: ([^<\s]+)<\/strong>/;
const BLANK = { "text/plain": "" };

/** @typedef {{exercise: string, answer?: number, unworked?: number[], forms: Record<string, any>}} Mark */

class Watcher {
  /**
   * The marks that we gave to passes which were saved without one, by the output that now stands for each.
   * @type {WeakMap<object, Mark>}
   */
  #adopted = new WeakMap();
  #isDue = false;
  #model;

  /** @param {INotebookModel} model */
  constructor(model) {
    this.#model = model;
    model.contentChanged.connect(() => this.#lookSoon());
    this.#lookSoon();
  }

  /** An output cannot be changed from within the signal of a change. */
  #lookSoon() {
    if (this.#isDue) return;
    this.#isDue = true;
    setTimeout(() => {
      if (!this.#model.isDisposed) this.#look();
      this.#isDue = false;
    });
  }

  #look() {
    const cells = /** @type {ICodeCellModel[]} */ ([...this.#model.cells].filter(({ type }) => type === "code"));
    const answers = cells.map((cell) => answerIn(cell.sharedModel.getSource())).filter((found) => found !== undefined);
    const present = (/** @type {string} */ exercise, /** @type {number[]} */ unworked = []) =>
      contenders(
        answers.filter(([id]) => id === exercise).map(([, answer]) => answer),
        unworked,
      );
    for (const { outputs } of cells) {
      for (let index = 0; index < outputs.length; index += 1) {
        const output = outputs.get(index);
        const own = /** @type {any} */ (output.data[VERDICT]);
        const mark = own?.version === 1 ? own : (this.#adopted.get(output) ?? adopt(output.data, present));
        if (!mark) continue;
        const form = mark.forms?.[standing(mark.answer, present(mark.exercise, mark.unworked))];
        if (form && textOf(form["text/plain"]) !== textOf(output.data["text/plain"]))
          outputs.set(index, { ...output.toJSON(), data: own ? { ...form, [VERDICT]: own } : form });
        if (!own) this.#adopted.set(outputs.get(index), mark);
      }
    }
  }
}

/**
 * A pass of release 0.1.0 does not say what it judged, so it is shown while the answer stays as it was first seen.
 * @param {Record<string, any>} data
 * @param {(exercise: string) => Set<number>} present
 * @returns {Mark | undefined}
 */
function adopt(data, present) {
  const exercise = UNMARKED_PASS.exec(textOf(data["text/html"]))?.[1];
  if (exercise === undefined) return undefined;
  const [answer] = present(exercise);
  return { exercise, answer, forms: { current: data, changed: BLANK, missing: BLANK, doubled: BLANK } };
}

/** @param {unknown} stored A string, or its lines. */
function textOf(stored) {
  return Array.isArray(stored) ? stored.join("") : String(stored ?? "");
}

export default {
  id: "cfkernel-highlighter:verdicts",
  description: "Withdraws a check's verdict while its answer is changed, gone or doubled.",
  autoStart: true,
  requires: [INotebookTracker],

  /**
   * @param {unknown} _app
   * @param {INotebookTracker} notebooks
   */
  activate(_app, notebooks) {
    // Two views of one notebook share a model.
    const watchers = new WeakMap();
    const watch = async (/** @type {NotebookPanel} */ { context }) => {
      await context.ready;
      if (!watchers.has(context.model)) watchers.set(context.model, new Watcher(context.model));
    };
    notebooks.forEach(watch);
    notebooks.widgetAdded.connect((_, panel) => watch(panel));
  },
};
