/** A link's fragment: `v1.`, then JSON as gzip in Base64url. docs/playground.md has the format. */

/**
 * @typedef {"run" | "step" | "explore" | "fix"} Command
 * @typedef {{command: Command, schedule?: string, seed?: string}} Opening What shows a run, or a search, again.
 * @typedef {{code: string} & Partial<Opening>} Shared
 */

const VERSION = 1;
export const LONGEST_LINK = 32_000;
export const LARGEST_CONTENT = 100_000;

export class LinkFault extends Error {
  /** @param {"damaged" | "large" | "newer"} kind */
  constructor(kind) {
    super(kind);
    this.kind = kind;
  }
}

/** @param {Shared} shared */
export async function writeFragment(shared) {
  const content = new Blob([JSON.stringify(shared)]);
  if (content.size > LARGEST_CONTENT) throw new LinkFault("large");
  const zipped = await new Response(content.stream().pipeThrough(new CompressionStream("gzip"))).arrayBuffer();
  const digits = btoa(Array.from(new Uint8Array(zipped), (byte) => String.fromCharCode(byte)).join(""));
  const fragment = `v${VERSION}.${digits.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
  if (fragment.length > LONGEST_LINK) throw new LinkFault("large");
  return fragment;
}

/**
 * @param {string} fragment
 * @returns {Promise<Shared>}
 */
export async function readFragment(fragment) {
  if (Number(/^v(\d+)\./.exec(fragment)?.[1]) > VERSION) throw new LinkFault("newer");
  if (fragment.length > LONGEST_LINK) throw new LinkFault("large");
  try {
    // Mail wraps a long line, and a chat program takes in the end of the sentence.
    const [, digits] = /^v1\.([\w-]+)[^\w-]*$/.exec(decodeURIComponent(fragment).replace(/\s/g, "")) ?? [];
    const bytes = Uint8Array.from(atob(digits.replaceAll("-", "+").replaceAll("_", "/")), (each) => each.charCodeAt(0));
    return checked(JSON.parse(await inflated(bytes)));
  } catch (fault) {
    throw fault instanceof LinkFault ? fault : new LinkFault("damaged");
  }
}

/** @param {Uint8Array<ArrayBuffer>} bytes */
function inflated(bytes) {
  let size = 0;
  const reader = new Blob([bytes]).stream().pipeThrough(new DecompressionStream("gzip")).getReader();
  const decoder = new TextDecoder("utf-8", { fatal: true });
  /** @type {(text: string) => Promise<string>} */
  const readOn = async (text) => {
    const { done, value } = await reader.read();
    if (done) return text + decoder.decode();
    if ((size += value.length) <= LARGEST_CONTENT) return readOn(text + decoder.decode(value, { stream: true }));
    await reader.cancel();
    throw new LinkFault("large");
  };
  return readOn("");
}

/**
 * @param {Record<string, unknown>} content
 * @returns {Shared}
 */
function checked({ code, command, schedule, seed }) {
  /** @type {(value: unknown, shape: RegExp) => value is string | undefined} */
  const isAbsentOr = (value, shape) => value === undefined || (typeof value === "string" && shape.test(value));
  const isSound =
    typeof code === "string" &&
    isAbsentOr(command, /^(?:run|step|explore|fix)$/) &&
    isAbsentOr(schedule, /^[\w.-]+$/) &&
    isAbsentOr(seed, /^\d{1,20}$/);
  if (!isSound) throw new LinkFault("damaged");
  return { code, command: /** @type {Command | undefined} */ (command), schedule, seed };
}
