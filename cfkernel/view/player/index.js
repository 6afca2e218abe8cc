/** What the built bundle offers, as `cfkernelPlayer`. */

export { mount } from "./player.js";
export { mountTally } from "./tally.js";
export { widget } from "./widget.js";
