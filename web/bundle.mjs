import { basename, join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "esbuild";

const ROOT = fileURLToPath(new URL("..", import.meta.url));
export const BUILT = join(ROOT, "cfkernel", "site", "built");

/** Runs esbuild in the folder of the calling script, whose `import.meta.url` is `script`. */
export function bundle(script, options) {
  const folder = fileURLToPath(new URL(".", script));
  return build({
    absWorkingDir: folder,
    bundle: true,
    format: "esm",
    minify: true,
    nodePaths: [join(ROOT, "highlighter", "node_modules")],
    outdir: join(BUILT, basename(folder)),
    // A linked node_modules then gives the same bytes as a real one.
    preserveSymlinks: true,
    target: ["chrome123", "firefox120", "safari17.5"],
    ...options,
  });
}
