/** Time, for Python code that never returns to the event loop. */

const SIGALRM = 14;
const BEAT_MS = 20;

/**
 * Has Python call its handler of SIGALRM 50 times a second while it runs. Python reads its interrupt buffer every few
 * calls or loop passes, and takes what it finds for a signal's number, so a getter can be the clock.
 * @param {any} pyodide
 * @returns {() => void} Brings the next beat forward to Python's next call or loop pass.
 */
export function startPulse(pyodide) {
  let due = 0;
  pyodide.setInterruptBuffer({
    get 0() {
      const now = performance.now();
      if (now < due) return 0;
      due = now + BEAT_MS;
      return SIGALRM;
    },
    set 0(_cleared) {},
  });
  const wasm = pyodide._module;
  return () => {
    due = 0;
    wasm.HEAPU32[wasm.__Py_emscripten_signal_clock >>> 2] = 0;
  };
}

/** A page that is not isolated has no `SharedArrayBuffer` by name, but a shared WebAssembly memory has one. */
function cellToWaitOn() {
  try {
    const cell = new Int32Array(new WebAssembly.Memory({ initial: 1, maximum: 1, shared: true }).buffer);
    Atomics.wait(cell, 0, 0, 0);
    return cell;
  } catch {
    return undefined;
  }
}

const cell = cellToWaitOn();

/**
 * Where a browser cannot wait, this returns at once, and the caller spins.
 * @param {number} seconds
 */
export function pause(seconds) {
  if (cell) Atomics.wait(cell, 0, 0, seconds * 1000);
}
