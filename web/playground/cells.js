/** The editor's text as cells: each line that starts with `%%` begins one, as in `cfkernel/browser/sheets.py`. */

export const CELL_START = /^[ \t]*%%\w/;
const PAGE = /^\s*(?:%%(?:cfml|cfstep|cfexplore)\b|[^%\s])/i;

/**
 * The text with a fix's cells in the place of their originals. The last of them is the page.
 * @param {string} text
 * @param {string[]} fixed
 */
export function withFix(text, fixed) {
  const cells = text.split(new RegExp(`(?=${CELL_START.source})`, "m"));
  for (const [index, cell] of fixed.entries()) {
    const isPage = index === fixed.length - 1;
    const place = cells.findLastIndex((each) => (isPage ? isCfml(each) : fileOf(each) === fileOf(cell)));
    if (place < 0) cells.splice(Math.max(cells.findLastIndex(isCfml), 0), 0, `${cell.trim()}\n\n`);
    else cells[place] = cell.replace(/^\n+/, "") + cells[place].slice(cells[place].trimEnd().length);
  }
  return cells.join("");
}

/** @param {string} cell */
function isCfml(cell) {
  return PAGE.test(cell.replace(/^(?:\s*%\w.*\n)+/, ""));
}

/**
 * The same for `%%cfc shop.Cart` and `%%cffile /shop/Cart.cfc`.
 * @param {string} cell
 */
function fileOf(cell) {
  const [, name] = /^\s*%%cf(?:c|file)\s+["']?\/?(.*?)(?:\.cfc)?["']?[ \t]*$/im.exec(cell) ?? [];
  return name?.toLowerCase().replaceAll("/", ".");
}
