import { bundle } from "../bundle.mjs";

await bundle(import.meta.url, { entryPoints: ["worker.js", "client.js"] });
