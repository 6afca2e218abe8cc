/** What the browser keeps for this site. It may refuse to, in a private window or when it is full. */

// Sites under one host share their storage.
const PREFIX = `cfkernel-playground:${new URL(".", location.href).pathname}:`;

/** @param {string} key */
export function stored(key) {
  try {
    return localStorage.getItem(PREFIX + key);
  } catch {
    return null;
  }
}

/**
 * Returns whether the browser took it.
 * @param {string} key
 * @param {string | null} value Null removes it.
 */
export function store(key, value) {
  try {
    if (value === null) localStorage.removeItem(PREFIX + key);
    else localStorage.setItem(PREFIX + key, value);
    return true;
  } catch {
    return false;
  }
}

/** @param {string} start */
export function storedKeys(start) {
  try {
    const keys = Object.keys(localStorage).filter((key) => key.startsWith(PREFIX + start));
    return keys.map((key) => key.slice(PREFIX.length));
  } catch {
    return [];
  }
}
