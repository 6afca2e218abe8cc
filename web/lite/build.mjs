/** Builds the JupyterLite extension with the tools of our JupyterLab extension. */

import { execFileSync } from "node:child_process";
import { execPath } from "node:process";
import { fileURLToPath } from "node:url";

import { bundle } from "../bundle.mjs";

const here = (/** @type {string} */ path) => fileURLToPath(new URL(path, import.meta.url));
const tool = (/** @type {string} */ path) => here(`../../highlighter/node_modules/${path}`);

execFileSync(
  execPath,
  [
    tool("@jupyter/builder/lib/build-labextension.js"),
    "--core-package-file",
    tool("@jupyterlab/core-meta/core.package.json"),
    here("."),
  ],
  { stdio: "inherit" },
);
await bundle(import.meta.url, { entryPoints: ["src/fresh.js"], format: "iife" });
