/** A recording's script. Every recording holds the player, but a page unpacks each version once. */

/* global element, player */

import { unpack } from "./unpack.js";

// In an exported page, `element` is one variable that each script sets in turn.
const output = typeof element === "undefined" ? document.body.appendChild(document.createElement("div")) : element;
const players = (globalThis.cfkernelPlayers ??= new Map());
if (!players.has(player.checksum)) players.set(player.checksum, unpack(player.code).then(evaluate));
players.get(player.checksum).then((/** @type {(output: HTMLElement) => void} */ play) => play(output));

/** @param {string} code */
function evaluate(code) {
  return new Function(code)();
}
