/** Finds and compares answers as the kernel does: see `cfkernel/progress/answers.py` and `session/magic_lines.py`. */

const BLANKS = String.raw`[\s\xad\u200b-\u200f\u202a-\u202e\u2060\u2066-\u2069\ufeff]*`;
const MAGIC_LINE = new RegExp(String.raw`^${BLANKS}(%%?\w*)([^\r\n]*)(?:\r\n?|\n|$)`);
const CHECK_LINES = new RegExp(String.raw`^${BLANKS}(%cfcheck)\b((?:"[^"]*"|'[^']*'|\n\s*(?=--)|[^\n])*)(?:\n|$)`, "i");

/** @typedef {"current" | "changed" | "missing" | "doubled"} Standing */

/**
 * The id of the exercise that a cell answers, and the answer.
 * @param {string} cell
 * @returns {[string, string] | undefined}
 */
export function answerIn(cell) {
  for (let found; (found = CHECK_LINES.exec(cell) ?? MAGIC_LINE.exec(cell));) {
    const [name, [word]] = [found[1].toLowerCase(), found[2].trim().split(/\s/)];
    cell = cell.slice(found[0].length);
    if (name === "%%cfexercise" && word) return [word.replace(/^["']+|["']+$/g, "").toLowerCase(), cell];
    if (name.startsWith("%%")) break;
  }
  return undefined;
}

/**
 * The CRC-32 of its UTF-16. The browser's own digests are asynchronous, and absent from a page served without HTTPS.
 * @param {string} answer
 */
export function digest(answer) {
  const text = answer.replaceAll("\r\n", "\n").replace(/^[ \t\n]+|(?<![ \t\n])[ \t\n]+$/g, "");
  let sum = ~0;
  for (let at = 0; at < text.length; at += 1) {
    sum ^= text.charCodeAt(at);
    for (let bit = 0; bit < 16; bit += 1) sum = (sum >>> 1) ^ (sum & 1 ? 0xedb88320 : 0);
  }
  return ~sum >>> 0;
}

/**
 * The digests of the answers that were worked on or, if there is none, of them all.
 * @param {string[]} answers
 * @param {number[]} unworked The digests of the starters and blanks that the kernel knows.
 */
export function contenders(answers, unworked) {
  const isBlank = (/** @type {string} */ answer) => answer.split("\n").every((line) => /^\s*(?:\/\/|$)/.test(line));
  const worked = answers.filter((answer) => !isBlank(answer) && !unworked.includes(digest(answer)));
  return new Set((worked.length ? worked : answers).map(digest));
}

/**
 * @param {number | undefined} judged
 * @param {Set<number>} present The digests of the notebook's answers to the exercise.
 * @returns {Standing}
 */
export function standing(judged, present) {
  if (present.size !== 1) return present.size ? "doubled" : "missing";
  return judged !== undefined && present.has(judged) ? "current" : "changed";
}
