/** The viewer's position and choices. They pass from a live widget to the saved outputs that replace it. */

/**
 * @typedef {object} Viewer
 * @property {number | null} step The index of the event shown; null follows the end.
 * @property {number | null} time The clock, when it stands between that event and the next.
 * @property {boolean} playing
 * @property {number} speed
 * @property {"time" | "steps" | null} axis Null lets the run decide.
 * @property {boolean} zoomed
 * @property {Map<string, boolean>} open Tree rows that the viewer opened or closed.
 * @property {Map<string, number>} shown How many items of a long list the viewer asked for.
 * @property {Set<string>} pinned Threads picked out of a group.
 * @property {number} finding The index of the finding that the viewer last chose, or -1.
 * @property {boolean | null} findingsOpen Null lets the run decide.
 * @property {boolean} presenting
 * @property {number} cue Where among the threads to look for the one that a clicker steps next.
 * @property {boolean} focused
 * @property {number} height Kept free while a replacement loads, so that the notebook does not jump.
 */

/** Each run of a cell has a new key, so the least recently used are forgotten. */
const MOST_REMEMBERED = 200;
const viewers = (globalThis.cfkernelViewers ??= new Map());

/**
 * A copy of what was last remembered under `key`, so that two views of one run move apart.
 * @param {string | null | undefined} key
 * @returns {Viewer}
 */
export function recall(key) {
  return {
    step: null,
    time: null,
    playing: false,
    speed: 1,
    axis: null,
    zoomed: false,
    open: new Map(),
    shown: new Map(),
    pinned: new Set(),
    finding: -1,
    findingsOpen: null,
    presenting: false,
    cue: 0,
    focused: false,
    height: 0,
    ...structuredClone(key ? viewers.get(key) : undefined),
  };
}

/**
 * @param {string | null | undefined} key
 * @param {Viewer} viewer
 */
export function remember(key, viewer) {
  if (!key) return;
  viewers.delete(key);
  viewers.set(key, viewer);
  if (viewers.size > MOST_REMEMBERED) viewers.delete([...viewers.keys()][0]);
}
