/** Shortens long names, so that no two become the same. */

/**
 * @param {string[]} names
 * @param {number} limit In characters.
 * @returns {Map<string, string>} The short form of each name that needs one.
 */
export function shorten(names, limit) {
  /** @type {Map<string, string[][]>} */
  const alike = new Map();
  for (const name of new Set(names)) {
    const letters = [...name];
    const short = ends(letters, limit);
    if (letters.length > limit && !alike.get(short)?.push(letters)) alike.set(short, [letters]);
  }
  const shortened = new Map();
  const taken = new Set(names);
  for (const [short, group] of alike) {
    const differs = group[0].findIndex((letter, at) => group.some((other) => other[at] !== letter));
    const from = Math.max((differs < 0 ? group[0].length : differs) - 2, 3);
    for (const letters of group) {
      const telling = [...letters.slice(0, 3), "…", ...letters.slice(from)];
      let label = group.length > 1 ? ends(telling, limit, 0) : short;
      const number = `#${shortened.size + 1}`;
      if (taken.has(label)) label = ends([...label], limit - number.length, 0) + number;
      taken.add(label);
      shortened.set(letters.join(""), label);
    }
  }
  return shortened;
}

/**
 * @param {string[]} letters
 * @param {number} limit
 * @param {number} tail How many to keep of the last.
 */
function ends(letters, limit, tail = (limit - 1) >> 1) {
  if (letters.length <= limit) return letters.join("");
  return [...letters.slice(0, limit - 1 - tail), "…", ...letters.slice(letters.length - tail)].join("");
}
