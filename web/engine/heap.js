/** Python's memory. WebAssembly's never shrinks, so its size says nothing of what is in use: the allocator is asked. */

const PAGE = 65536;
const MOST_BYTES = 2000e6;
// The allocator walks its whole heap to answer, so it gets at most this share of the time.
const MEASURING_SHARE = 0.03;
const OLDEST_MS = 1000;
const MALLINFO_BYTES = 40;
const IN_USE_AT = 28;

export class Heap {
  #wasm;
  #answer;
  #inUse = 0;
  #freshUntil = 0;

  /**
   * @param {any} pyodide
   * @param {() => void} onGrowth
   */
  constructor(pyodide, onGrowth) {
    const wasm = (this.#wasm = pyodide._module);
    this.#answer = wasm._malloc(MALLINFO_BYTES);
    const { grow } = WebAssembly.Memory.prototype;
    const grown = () => {
      this.forget();
      onGrowth();
    };
    WebAssembly.Memory.prototype.grow = function (pages) {
      try {
        // Python takes this for a MemoryError.
        if (this.buffer.byteLength + pages * PAGE > MOST_BYTES) throw new RangeError();
        return grow.call(this, pages);
      } finally {
        grown();
      }
    };
  }

  forget() {
    this.#freshUntil = 0;
  }

  get inUse() {
    const began = performance.now();
    if (began >= this.#freshUntil) {
      this.#wasm._mallinfo(this.#answer);
      this.#inUse = this.#wasm.HEAPU32[(this.#answer + IN_USE_AT) >>> 2];
      this.#freshUntil = began + Math.min((performance.now() - began) / MEASURING_SHARE, OLDEST_MS);
    }
    return this.#inUse;
  }
}
