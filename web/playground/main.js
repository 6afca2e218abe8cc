/** Starts the page from what `cfkernel/site/playground.py` wrote into it. */

import { Playground } from "./playground.js";
import { preferredLanguage, useTheme } from "./preferences.js";

const { editions, language, engine } = JSON.parse(document.getElementById("content")?.textContent ?? "");
document.getElementById("unstarted")?.remove();
useTheme();
new Playground(editions, preferredLanguage(language), new URL(engine, location.href));
