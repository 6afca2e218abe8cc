/** Shows whatever a recording holds: a run, a search or a tally. */

import { mount } from "./player.js";
import { mountSearch } from "./search.js";
import { mountTally } from "./tally.js";

/** @type {import("./stage.js").Mount} */
export function mountContent({ trace, tally, search }, parent, options) {
  if (trace) return mount(parent, trace, options);
  return search ? mountSearch(parent, search, options) : mountTally(parent, tally, options);
}
