/** Python's memory. WebAssembly's never shrinks, so its size says nothing of what is in use: the allocator is asked. */

const PAGE_BYTES = 65536;
const MOST_BYTES = 2000e6;
// A run that has filled the heap keeps its variables, and its error and the next cells need room too.
const SPARE_BYTES = 50e6;
// To say how much is free, the allocator walks its whole heap. It is not asked while the answer must be less than this.
const MUCH_BYTES = 150e6;
// The share of the time that asking gets, and the longest wait. Free memory can be filled fast, with no sign of it.
const WITH_MUCH_FREE = { share: 0.08, ms: 250 };
const WITH_LITTLE_FREE = { share: 0.02, ms: 2000 };
const SURGE_BYTES = 20e6;
const MALLINFO_BYTES = 40;
const FREE_AT = 32;

export class Heap {
  #wasm;
  #answer;
  #free = 0;
  #freshUntil = 0;
  #most = MOST_BYTES;
  #refused = false;

  /**
   * @param {any} pyodide
   * @param {() => void} onGrowth
   */
  constructor(pyodide, onGrowth) {
    this.#wasm = pyodide._module;
    this.#answer = this.#wasm._malloc(MALLINFO_BYTES);
    const allow = (/** @type {number} */ bytes) => {
      onGrowth();
      this.#refused = bytes > this.#most;
      // Python takes this for a MemoryError.
      if (this.#refused) throw new RangeError();
    };
    const { grow } = WebAssembly.Memory.prototype;
    WebAssembly.Memory.prototype.grow = function (/** @type {number} */ pages) {
      allow(this.buffer.byteLength + pages * PAGE_BYTES);
      return grow.call(this, pages);
    };
  }

  /** @param {boolean} fresh */
  inUse(fresh) {
    if (this.#refused) this.#makeRoom();
    const taken = this.#wasm._malloc_footprint() >>> 0;
    if (taken > MUCH_BYTES && (fresh || performance.now() >= this.#freshUntil)) this.#measure();
    return taken - this.#free;
  }

  #measure() {
    const [began, before] = [performance.now(), this.#free];
    this.#wasm._mallinfo(this.#answer);
    this.#free = this.#wasm.HEAPU32[(this.#answer + FREE_AT) >>> 2];
    const now = performance.now();
    const { share, ms } = this.#free > MUCH_BYTES ? WITH_MUCH_FREE : WITH_LITTLE_FREE;
    this.#freshUntil = before - this.#free > SURGE_BYTES ? now + 1 : now + Math.min((now - began) / share, ms);
  }

  #makeRoom() {
    this.#refused = false;
    this.#most = Math.max(this.#most, this.#wasm.HEAPU32.byteLength + SPARE_BYTES);
  }
}
