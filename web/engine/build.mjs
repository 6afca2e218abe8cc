import { bundle } from "../bundle.mjs";

await bundle(import.meta.url, { entryPoints: ["python.js", "worker.js", "client.js"] });
