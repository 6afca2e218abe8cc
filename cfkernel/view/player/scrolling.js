/** The player fits the window, so its panes scroll inside it and follow the current step. */

const MARKED = '[data-mark="changed"], [data-mark="read"]';
/** Each pane, and what it keeps in sight: where not all of them fit, the later ones win. */
const FOLLOWED = {
  ".source": [".line:has(.tag)", '[aria-current="step"]'],
  ".lanes": ['[aria-current="step"]'],
  ".card": [".failure", MARKED],
  ".shared": ['[aria-current="step"]', MARKED],
  ".resources": ['[data-role="waiting"]', '[aria-current="step"]', MARKED],
  ".cards": ['[aria-current="step"]'],
  ".findings": ['[aria-current="true"]'],
};
/** Between the player and the edges of what it is seen through. */
const MARGINS = 12;
/** In the playground's pane, this much of the page's output stays in sight too. */
const MOST_ABOVE = 120;

/**
 * Scrolls only the panes: `scrollIntoView` would move the notebook too.
 * @param {HTMLElement} root
 * @param {number} scale
 */
export function followStep(root, scale) {
  for (const [panes, selectors] of Object.entries(FOLLOWED)) {
    for (const pane of root.querySelectorAll(panes)) {
      if (pane.scrollHeight <= pane.clientHeight) continue;
      if (pane.matches(".card")) pane.scrollTop = 0;
      for (const selector of selectors) for (const part of pane.querySelectorAll(selector)) show(pane, part, scale);
    }
  }
}

/**
 * @param {Element} pane
 * @param {Element} part
 * @param {number} scale
 */
function show(pane, part, scale) {
  const [outer, inner] = [pane.getBoundingClientRect(), part.getBoundingClientRect()];
  const heading = pane.matches(".card") ? (pane.firstElementChild?.clientHeight ?? 0) : 0;
  const above = (inner.top - outer.top) / scale - heading - 3;
  const below = (inner.bottom - outer.bottom) / scale + 3;
  if (above < 0 || below > 0) pane.scrollTop += Math.min(above, Math.max(below, Math.min(above, 0)));
}

/**
 * How much of the window's height is not for the player: a notebook's menus, tabs and status bar.
 * @param {Element} host
 * @returns {number}
 */
export function barsAround(host) {
  const outer = host.getRootNode();
  if (outer instanceof ShadowRoot) {
    const heading = host.parentElement?.previousElementSibling?.getBoundingClientRect().height ?? 0;
    return barsAround(outer.host) + heading;
  }
  const pane = host.closest("[data-cfkernel-window]");
  const above = pane ? Math.min(/** @type {HTMLElement} */ (host).offsetTop, MOST_ABOVE) : 0;
  const seenThrough = pane ?? host.closest(".jp-WindowedPanel-outer");
  return innerHeight - (seenThrough?.clientHeight || innerHeight) + above + MARGINS;
}
