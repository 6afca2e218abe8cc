/** Builds the committed files in cfkernel/site/built, by each folder's own build.mjs. Name folders to build only those. */

import { existsSync, readdirSync } from "node:fs";
import { argv } from "node:process";

const named = argv.slice(2);
for (const folder of named.length ? named : readdirSync(new URL(".", import.meta.url))) {
  const script = new URL(`${folder}/build.mjs`, import.meta.url);
  if (named.length || existsSync(script)) await import(script.href);
}
