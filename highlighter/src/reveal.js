/** Brings a player into view when the user runs its cell alone, and keeps it there until they do anything else. */

/** @import { Cell } from "@jupyterlab/cells" */

import { NotebookActions } from "@jupyterlab/notebook";

const LOOK_MS = 100;
/** JupyterLab scrolls too, for a moment after a cell changes size, so each change is followed more than once. */
const LOOKS_AFTER_A_CHANGE = 4;
const USER_INPUT = ["wheel", "touchstart", "pointerdown", "keydown"];
const MODIFIERS = ["Shift", "Control", "Alt", "Meta"];

export default {
  id: "cfkernel-highlighter:reveal",
  description: "Scrolls to the player of the cell that was run.",
  autoStart: true,

  /** @param {{commands: import("@lumino/commands").CommandRegistry}} app */
  activate({ commands }) {
    let stop = () => {};
    let inBatch = false;
    let runsOneCell = false;

    // Run All may find only one code cell, so it is known by its command.
    commands.commandExecuted.connect((_, { id }) => {
      if (/^notebook:.*run/.test(id)) runsOneCell = id.startsWith("notebook:run-cell");
    });
    NotebookActions.executionScheduled.connect((_, { cell }) => {
      stop();
      if (inBatch) return;
      inBatch = true;
      setTimeout(() => (inBatch = false));
      const look = follower(cell);
      stop = untilUserInput(() => (runsOneCell && !cell.isDisposed ? look() : stop()));
    });
  },
};

/**
 * Looks again and again: no observer hears of a cell that is out of sight, since the notebook does not lay it out.
 * @param {() => void} look
 */
function untilUserInput(look) {
  const timer = setInterval(look, LOOK_MS);
  const listening = new AbortController();
  function stop() {
    clearInterval(timer);
    listening.abort();
  }
  const heard = (/** @type {Event} */ event) =>
    (event instanceof KeyboardEvent && MODIFIERS.includes(event.key)) || stop();
  // A passive listener may hear of a scroll only after the next look has undone it.
  for (const type of USER_INPUT)
    addEventListener(type, heard, { capture: true, passive: false, signal: listening.signal });
  return stop;
}

/** @param {Cell} cell */
function follower(cell) {
  let sizes = "";
  let looks = 0;
  return () => {
    const player = [...cell.node.querySelectorAll("[data-cfkernel]")].find((host) => host.clientHeight);
    const outputs = player?.closest(".jp-OutputArea");
    const room = cell.node.closest(".jp-WindowedPanel-outer")?.clientHeight;
    if (!player || !outputs || !room) return;
    const now = `${player.clientHeight} ${outputs.clientHeight}`;
    if (now !== sizes) [sizes, looks] = [now, LOOKS_AFTER_A_CHANGE];
    if (looks-- <= 0) return;
    // A check's verdict stands above its player, and matters more.
    const isCheck = /^\s*%cfcheck\b/m.test(cell.model.sharedModel.getSource());
    const target = isCheck || outputs.clientHeight <= room ? outputs : player;
    target.scrollIntoView({ block: target.clientHeight > room ? "start" : "nearest" });
  };
}
