/** Builds the committed files in `../built`. The same sources and lock file give the same bytes. */

import { readFile, writeFile } from "node:fs/promises";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";
import { stylesAsText } from "./styles-as-text.mjs";

const common = {
  absWorkingDir: fileURLToPath(new URL(".", import.meta.url)),
  bundle: true,
  minify: true,
  outdir: "../built",
  target: ["chrome123", "firefox120", "safari17.5"],
};

const { outputFiles } = await build({
  ...common,
  entryPoints: { player: "index.js", run: "index-run.js", fixes: "index-fixes.js" },
  globalName: "cfkernelPlayer",
  plugins: [stylesAsText],
  write: false,
});
// Every recording carries one of these, and minifying leaves the indentation of their templates in.
for (const { path, text } of outputFiles) await writeFile(path, text.replace(/\n +/g, "\n"));
await build({ ...common, entryPoints: ["loader.js"] });
await build({ ...common, entryPoints: ["widget.js"], format: "esm" });

const licence = await readFile(new URL("../../../node_modules/lit-html/LICENSE", import.meta.url), "utf8");
await writeFile(new URL("../built/LICENSE-lit-html.txt", import.meta.url), licence);
