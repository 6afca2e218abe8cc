/** Shares out the timeline's height: a lane for each thread, or one band of thin lanes for a crowd. */

/** @import { Frame } from "../types.js" */
/** @import { Life } from "../history.js" */

import { MOST_CARDS } from "../panels/board.js";

/**
 * @typedef {{lives: Life[], top: number, height: number}} Band
 * @typedef {{y: number, thickness: number, band: Band}} Lane `y` is its middle.
 */

export const AXIS_HEIGHT = 22;
const [THINNEST_LANE, THICKEST_LANE] = [17, 32];
/** Between two bars, for the line of a held lock. */
const LANE_GAP = 0.22;
const CROWD_LANES = 3;
const CROWD_PADDING = 3;
const SMALLEST_CROWD = 4;

/**
 * @param {Frame} frame
 * @param {number} room The height that the lanes should share.
 */
export function arrange(frame, room) {
  let groups = gather(frame, (life) => life.site);
  if (groups.length > MOST_CARDS + 1 + frame.viewer.pinned.size) groups = gather(frame, () => "all");
  /** @type {Band[]} */
  const bands = [];
  /** @type {Map<string, Lane>} */
  const lanes = new Map();
  const rows = groups.reduce((sum, { length }) => sum + (length > 1 ? CROWD_LANES : 1), 0);
  const lane = Math.floor(Math.max(Math.min(room / rows, THICKEST_LANE), THINNEST_LANE));
  let top = AXIS_HEIGHT;
  for (const lives of groups) {
    const alone = lives.length === 1;
    const band = { lives, top, height: alone ? lane : lane * CROWD_LANES };
    const pitch = (band.height - 2 * CROWD_PADDING) / lives.length;
    const thickness = alone ? Math.round(lane * (1 - LANE_GAP)) : Math.max(pitch > 3 ? pitch - 1 : pitch, 1);
    lives.forEach(({ id }, row) => lanes.set(id, { y: top + CROWD_PADDING + pitch * (row + 0.5), thickness, band }));
    bands.push(band);
    top += band.height;
  }
  return { bands, lanes, height: top + 2 };
}

/**
 * @param {Frame} frame
 * @param {(life: Life) => string} crowdOf
 */
function gather({ history, viewer }, crowdOf) {
  const crowded = history.lives.size > MOST_CARDS + 1;
  /** @type {Map<string, Life[]>} */
  const groups = new Map();
  for (const life of history.lives.values()) {
    const alone = !crowded || life.id === "0" || viewer.pinned.has(life.id);
    const name = alone ? `thread ${life.id}` : crowdOf(life);
    if (!groups.get(name)?.push(life)) groups.set(name, [life]);
  }
  return [...groups.values()].flatMap((lives) =>
    lives.length < SMALLEST_CROWD ? lives.map((life) => [life]) : [lives],
  );
}
