/** Deno runs this in a folder that has Pyodide, compiling.py and its input. See bytecode.py. */

import { readFileSync, writeFileSync } from "node:fs";
import { cwd } from "node:process";
import { loadPyodide } from "./pyodide.mjs";

const pyodide = await loadPyodide({ indexURL: cwd(), env: { PYTHONHASHSEED: "0", PYTHONNODEBUGRANGES: "1", PYTHONDONTWRITEBYTECODE: "1" } });
for (const name of ["compiling.py", "sources.zip", "python_stdlib.zip", "wanted.txt"]) {
  pyodide.FS.writeFile(name, readFileSync(name));
}
pyodide.runPython(`
from compiling import compile_site
compile_site("sources.zip", "python_stdlib.zip", open("wanted.txt").read().split(), "compiled.zip")
`);
writeFileSync("compiled.zip", pyodide.FS.readFile("compiled.zip"));
