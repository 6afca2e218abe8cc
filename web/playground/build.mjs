import { copyFile, readFile, writeFile } from "node:fs/promises";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { stylesAsText } from "../../cfkernel/view/player/styles-as-text.mjs";
import { BUILT, bundle } from "../bundle.mjs";

const here = fileURLToPath(new URL(".", import.meta.url));
const target = join(BUILT, "playground");

const { metafile } = await bundle(import.meta.url, {
  entryPoints: ["main.js"],
  legalComments: "none",
  metafile: true,
  plugins: [stylesAsText],
});
await bundle(import.meta.url, { entryPoints: ["style.css"] });
await copyFile(join(here, "index.html"), join(target, "index.html"));

const libraries = Object.keys(metafile.inputs).flatMap((path) => /.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(path) ?? []);
const licences = [...new Set(libraries)].sort().map(async (folder) => {
  return `${folder.split("node_modules/").at(-1)}\n\n${await readFile(join(here, folder, "LICENSE"), "utf8")}`;
});
await writeFile(join(target, "licences.txt"), (await Promise.all(licences)).join("\n\n"));
