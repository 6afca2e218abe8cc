/** Fills the catalogue's messages. */

/** The least duration that is said in a unit, the unit's length, its message and its decimals. */
const UNITS = /** @type {const} */ ([
  [129_600_000, 86_400_000, "time.days", 1],
  [7_200_000, 3_600_000, "time.hours", 1],
  [120_000, 60_000, "time.minutes", 1],
  [1000, 1000, "time.seconds", 2],
  [10, 1, "time.ms", 0],
  [0, 1, "time.ms", 2],
]);
export const NAMES_LISTED = 3;

export class Words {
  #messages;
  #numbers;

  /** @param {Record<string, string>} messages */
  constructor(messages) {
    this.#messages = messages;
    this.#numbers = new Intl.NumberFormat(messages.language);
  }

  /**
   * A message in pieces, so that an argument can be a template.
   * @param {string} key
   * @param {Record<string, unknown>} args
   */
  pieces(key, args) {
    return (this.#messages[key] ?? key).split(/\{(\w+)\}/).map((piece, index) => (index % 2 ? args[piece] : piece));
  }

  /**
   * @param {string} key
   * @param {Record<string, unknown>} args
   */
  say(key, args = {}) {
    return this.pieces(key, args).join("");
  }

  /** @param {number} count */
  number(count) {
    return this.#numbers.format(count);
  }

  /** @param {number} ms */
  duration(ms) {
    const [, length, key, decimals] = UNITS.find(([least]) => ms >= least) ?? UNITS[5];
    const count = Math.round((Math.max(ms, 0) / length) * 10 ** decimals) / 10 ** decimals;
    return this.say(key, { count: this.number(count) });
  }

  /** @param {string[]} names */
  list(names, unlisted = 0) {
    const shown = names.slice(0, NAMES_LISTED).join(", ");
    const count = Math.max(names.length - NAMES_LISTED, 0) + unlisted;
    return count > 0 ? this.say("list.more", { names: shown, count: this.number(count) }) : shown;
  }
}

/**
 * @param {string} text
 * @param {number} limit
 */
export function clip(text, limit) {
  if (text.length <= limit) return text;
  const characters = [...text];
  return characters.length <= limit ? text : characters.slice(0, limit - 1).join("") + "…";
}
