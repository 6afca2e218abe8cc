/** The smaller bundle that a saved run carries: the player, with no tally or search. */

import { mount } from "./player.js";
import { playWith } from "./recording.js";

export const play = playWith(({ trace }, stage, options) => trace && mount(stage, trace, options));
