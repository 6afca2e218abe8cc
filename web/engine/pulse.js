/** Time, for Python code that never returns to the event loop. */

const SIGALRM = 14;
const BEAT_MS = 20;
// Python looks for signals at every fiftieth call or loop pass. After slow ones, it is made to look at each of so many.
const CLOSE_LOOKS = 300;

/**
 * Has Python call its handler of SIGALRM 50 times a second while it runs. Python takes what it finds in its interrupt
 * buffer for a signal's number, so a getter of that buffer can be the clock.
 * @param {any} pyodide
 * @returns {() => void} Brings the next beat forward to Python's next call or loop pass.
 */
export function startPulse(pyodide) {
  const wasm = pyodide._module;
  const buffer = [0];
  const lookAgain = () => (wasm.HEAPU32[wasm.__Py_emscripten_signal_clock >>> 2] = 0);
  let [lastLook, lastBeat, closeLooks] = [0, 0, 0];
  pyodide.setInterruptBuffer(buffer);
  Object.defineProperty(wasm, "Py_EmscriptenSignalBuffer", {
    get() {
      if (buffer[0]) return buffer;
      // It is quicker than `performance.now`, but can be set back.
      const now = Date.now();
      if (now - lastLook > BEAT_MS) closeLooks = CLOSE_LOOKS;
      lastLook = now;
      if (closeLooks > 0) {
        closeLooks--;
        lookAgain();
      }
      if (Math.abs(now - lastBeat) < BEAT_MS) return null;
      lastBeat = now;
      buffer[0] = SIGALRM;
      return buffer;
    },
  });
  return () => {
    lastBeat = 0;
    lookAgain();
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
