/** What the built bundle offers, as `cfkernelPlayer`. */

export { controlWidget } from "./control-widget.js";
export { mount } from "./player.js";
export { mountSearch } from "./search.js";
export { mountTally } from "./tally.js";
export { widget } from "./widget.js";
