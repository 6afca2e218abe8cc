import js from "@eslint/js";
import globals from "globals";

export default [
  // Only our own sources: a virtual environment and the built bundles hold JavaScript too.
  {
    ignores: [
      "*",
      "!eslint.config.mjs",
      "!cfkernel/",
      "!highlighter/",
      "!web/",
      "cfkernel/{share,site/built,view/built}/",
      "highlighter/!(src)/",
    ],
  },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.browser },
    rules: {
      eqeqeq: ["error", "always", { null: "ignore" }],
      "no-unused-vars": ["error", { argsIgnorePattern: "^_" }],
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
          property,
          message: "Users' text must stay text: use a template.",
        })),
      ],
    },
  },
];
