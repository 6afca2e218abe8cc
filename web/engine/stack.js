/**
 * Keeps Python within the browser's call stack, whose overflow would end it for good.
 *
 * Python judges its depth by a second stack, in WebAssembly's memory. That one is far too large, and freeing a chain
 * of objects, such as the traceback of 2,000 nested calls, does not use it at all. So it is made smaller, and freeing
 * each container takes a piece of it. Python then puts off the rest of a long chain, as it does on any computer.
 */

const STACK_BYTES = 400_000;
const DEALLOC_AT = 24;
// Every long chain of objects goes through one of these. All classes that Python code defines are freed alike.
const CONTAINERS = `
import collections, types
[id(each) for each in (
    list, tuple, dict, set, BaseException, collections.deque, type("Any", (), {}), types.CellType, types.FrameType,
    types.FunctionType, types.GeneratorType, types.MethodType, types.TracebackType,
)]`;

const text = (/** @type {string} */ name) => [name.length, ...new TextEncoder().encode(name)];
const section = (/** @type {number} */ id, /** @type {number[]} */ ...bytes) => [id, bytes.length, ...bytes];
const [I32, ADD, SUBTRACT] = [0x7f, 0x6a, 0x6b];
/** global.set 0 (OPERATOR (global.get 0) (i32.const 2048)) */
const move = (/** @type {number} */ operator) => [0x23, 0, 0x41, 0x80, 0x10, operator, 0x24, 0];
/** No locals; move down; call 0 (local.get 0); move up; end. */
const BODY = [0, ...move(SUBTRACT), 0x20, 0, 0x10, 0, ...move(ADD), 0x0b];
/** A module whose `free` calls the imported one further down the stack. In JavaScript, each call would cost too much. */
const DEEPER = new Uint8Array([
  ...[0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
  ...section(1, 1, 0x60, 1, I32, 0),
  ...section(2, 2, ...text("py"), ...text("free"), 0, 0, ...text("py"), ...text("stack"), 3, I32, 1),
  ...section(3, 1, 0),
  ...section(7, 1, ...text("free"), 0, 1),
  ...section(10, 1, BODY.length, ...BODY),
]);

/** Call it before Python loads. Each stack that Pyodide could switch to would be unguarded. */
export function keepToOneStack() {
  for (const name of ["Suspending", "Suspender", "promising"]) Reflect.deleteProperty(WebAssembly, name);
}

/** @param {any} pyodide */
export function guardStack(pyodide) {
  const wasm = pyodide._module;
  const module = new WebAssembly.Module(DEEPER);
  /** @type {number[]} */
  const types = pyodide.runPython(CONTAINERS).toJs();
  for (const index of new Set(types.map((type) => wasm.HEAPU32[(type + DEALLOC_AT) >>> 2]))) {
    const py = { free: wasm.wasmTable.get(index), stack: wasm.___stack_pointer };
    wasm.wasmTable.set(index, new WebAssembly.Instance(module, { py }).exports.free);
  }
  const lowest = wasm._emscripten_stack_get_base() - STACK_BYTES;
  wasm._PyUnstable_ThreadState_SetStackProtection(wasm._PyThreadState_Get(), lowest, STACK_BYTES);
}
