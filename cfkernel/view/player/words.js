/** Fills the catalogue's messages. */

import RULES from "../wording.json" with { type: "json" };

export const NAMES_LISTED = RULES.names_listed;

/**
 * @param {string} template
 * @param {Record<string, unknown>} args
 */
function pieces(template, args) {
  return template.split(/\{(\w+)\}/).map((piece, index) => (index % 2 ? args[piece] : piece));
}

/**
 * @param {string} template
 * @param {Record<string, unknown>} args
 */
export function fill(template, args) {
  return pieces(template, args).join("");
}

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
    return pieces(this.#messages[key] ?? key, args);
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
    const time = Math.max(ms, 0);
    const [{ unit, decimals, say }] = RULES.durations.filter((rule) => time >= rule.from);
    return this.say(say, { count: this.number(Math.round((time / unit) * 10 ** decimals) / 10 ** decimals) });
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
