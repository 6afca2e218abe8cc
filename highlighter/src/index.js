import { LanguageSupport } from "@codemirror/language";
import { EditorExtensionRegistry, IEditorExtensionRegistry, IEditorLanguageRegistry } from "@jupyterlab/codemirror";

import inserter from "./inserter.js";
import keeper from "./keeper.js";
import { cellLanguage, commentStyle, magicCells, pageLanguage } from "./language.js";
import reveal from "./reveal.js";
import verdicts from "./verdicts.js";

const highlighter = {
  id: "cfkernel-highlighter:plugin",
  description: "Highlights CFML in cells and files.",
  autoStart: true,
  requires: [IEditorLanguageRegistry, IEditorExtensionRegistry],

  /**
   * @param {unknown} _app
   * @param {IEditorLanguageRegistry} languages
   * @param {IEditorExtensionRegistry} extensions
   */
  activate(_app, languages, extensions) {
    languages.addLanguage({
      name: "cfml",
      displayName: "CFML",
      mime: "text/x-cfml",
      extensions: ["cfc", "cfs"],
      support: new LanguageSupport(cellLanguage),
    });
    languages.addLanguage({
      name: "cfm",
      displayName: "CFML page",
      mime: "text/x-cfml-page",
      extensions: ["cfm", "cfml"],
      support: new LanguageSupport(pageLanguage),
    });
    extensions.addExtension({
      name: "cfkernel-highlighter:editing",
      factory: () => EditorExtensionRegistry.createImmutableExtension([magicCells, commentStyle]),
    });
  },
};

export default [highlighter, inserter, keeper, reveal, verdicts];
