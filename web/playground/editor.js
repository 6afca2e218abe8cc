/** The editor, with the notebook's tokenizer. */

import { defaultKeymap, history, historyKeymap } from "@codemirror/commands";
import { bracketMatching, HighlightStyle, indentUnit, StreamLanguage, syntaxHighlighting } from "@codemirror/language";
import { Compartment, EditorState } from "@codemirror/state";
import { EditorView, highlightSpecialChars, keymap, lineNumbers, placeholder } from "@codemirror/view";
import { tags } from "@lezer/highlight";
import { readToken, startState } from "../../highlighter/src/tokenizer.js";
import { CELL_START } from "./cells.js";

const cells = StreamLanguage.define({
  name: "cfml",
  startState: () => startState("start"),
  copyState: (state) => structuredClone(state),
  token(stream, state) {
    if (stream.sol() && CELL_START.test(stream.string)) Object.assign(state, startState("start"));
    return readToken(stream, state);
  },
});

const colours = HighlightStyle.define([
  { tag: [tags.keyword, tags.tagName], class: "keyword" },
  { tag: tags.string, class: "string" },
  { tag: [tags.number, tags.bool], class: "number" },
  { tag: tags.comment, class: "comment" },
  { tag: tags.operator, class: "operator" },
  { tag: [tags.standard(tags.variableName), tags.attributeName], class: "function" },
  { tag: tags.special(tags.variableName), class: "scope" },
  { tag: tags.labelName, class: "magic" },
]);

/** @typedef {{label: string, hint: string}} Wording */

export class Editor {
  #worded = new Compartment();
  /** @type {import("@codemirror/state").Extension} */
  #wording = [];
  #extensions;
  #view;

  /**
   * @param {HTMLElement} parent
   * @param {{onEdit: (before: string) => void, onRun: () => void}} listeners
   */
  constructor(parent, { onEdit, onRun }) {
    const run = () => (onRun(), true);
    this.#extensions = [
      cells,
      syntaxHighlighting(colours),
      lineNumbers(),
      history(),
      bracketMatching(),
      highlightSpecialChars(),
      indentUnit.of("    "),
      EditorView.lineWrapping,
      // Tab is left to the browser, so that it leads out of the editor.
      keymap.of([{ key: "Mod-Enter", run }, { key: "Shift-Enter", run }, ...defaultKeymap, ...historyKeymap]),
      EditorView.updateListener.of((update) => update.docChanged && onEdit(update.startState.doc.toString())),
    ];
    this.#view = new EditorView({ parent });
  }

  get code() {
    return this.#view.state.doc.toString();
  }

  /**
   * Other code, with no history: Undo must not carry one draft's text into another.
   * @param {string} doc
   */
  open(doc) {
    this.#view.setState(EditorState.create({ doc, extensions: [this.#extensions, this.#worded.of(this.#wording)] }));
  }

  /**
   * An edit that Undo takes back.
   * @param {string} insert
   */
  rewrite(insert) {
    this.#view.dispatch({ changes: { from: 0, to: this.#view.state.doc.length, insert }, userEvent: "rewrite" });
  }

  /** @param {Wording} wording */
  word({ label, hint }) {
    this.#wording = [EditorView.contentAttributes.of({ "aria-label": label, tabindex: "0" }), placeholder(hint)];
    this.#view.dispatch({ effects: this.#worded.reconfigure(this.#wording) });
  }

  focus() {
    this.#view.focus();
  }
}
