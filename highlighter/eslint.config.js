import js from "@eslint/js";

const names =
  "AbortController KeyboardEvent addEventListener clearInterval setInterval setTimeout structuredClone DOMParser Image";
const globals = Object.fromEntries(names.split(" ").map((name) => [name, "readonly"]));

export default [js.configs.recommended, { languageOptions: { globals } }];
