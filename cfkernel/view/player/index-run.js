/** The smaller bundle that a saved run carries: the player, with no tally, search or widget. */

export { mount } from "./player.js";
