/** Small pictures, drawn here because a font's symbols differ from one system to the next. */

import { html } from "lit-html";

const SOLID = {
  play: "M4.5 3v10l8.5-5z",
  pause: "M4 3h2v10H4zM10 3h2v10h-2z",
  stop: "M4 4h8v8H4z",
  first: "M3 3v10M13 4v8L7 8z",
  last: "M13 3v10M3 4v8l6-4z",
  dot: "M5 8a3 3 0 1 0 6 0 3 3 0 1 0-6 0",
};
const OUTLINED = {
  back: "M10.5 3l-5 5 5 5",
  forward: "M5.5 3l5 5-5 5",
  onward: "M3 3.5l4.5 4.5L3 12.5M9 3.5l4.5 4.5L9 12.5",
  ask: "M5 5.5a3 3 0 1 1 4.5 2.6Q8 9 8 10.5M8 13.5v.01",
  check: "M3 8.5l3.5 3.5L13 4.5",
  cross: "M4 4l8 8M12 4l-8 8",
  clock: "M2 8a6 6 0 1 0 12 0A6 6 0 1 0 2 8M8 5v3l2 1.5",
  warning: "M8 1.5l7 13H1zM8 6.5v3M8 12v.01",
  lock: "M3.5 7.5h9V14h-9zM5.5 7.5V4.5a2.5 2.5 0 0 1 5 0v3",
  unlocked: "M3.5 7.5h9V14h-9zM5.5 7.5V4a2.5 2.5 0 0 1 5-.5",
  link: "M6 5H4a3 3 0 0 0 0 6h2M10 5h2a3 3 0 0 1 0 6h-2M5.5 8h5",
  hidden: "M1.5 8Q8 0 14.5 8Q8 16 1.5 8M3 14L13 2",
  present: "M2 6V2h4M10 2h4v4M14 10v4h-4M6 14H2v-4",
  copy: "M6 6h8v8H6zM3 10H2V2h8v1",
};
const PATHS = { ...SOLID, ...OUTLINED };

/** @typedef {keyof typeof PATHS} IconName */

/** @param {IconName} name */
export function icon(name) {
  return html`<svg class="icon ${name in SOLID ? "solid" : ""}" viewBox="0 0 16 16" aria-hidden="true">
    <path d=${PATHS[name]} />
  </svg>`;
}
