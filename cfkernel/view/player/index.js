/** What the built bundle offers, as `cfkernelPlayer`. */

import { mountContent } from "./content.js";
import { playWith } from "./recording.js";

export { mount } from "./player.js";

export const play = playWith(mountContent);
