/** The buttons and the slider. */

/** @import { Frame } from "../types.js" */

import { html } from "lit-html";
import { live } from "lit-html/directives/live.js";
import { icon } from "./icons.js";
import { invitesPlay, plainSentence } from "./sentence.js";

/** @param {Frame} frame */
export function controls(frame) {
  const { words, history, moment, viewer, transport, event, change } = frame;
  const steps = words.number(history.last + 1);
  const position = words.say("player.step", { step: words.number(moment.step + 1), steps });
  const widest = words.say("player.step", { step: steps, steps });
  const action = transport.moving ? "pause" : "play";
  const speed = words.say("player.speed", { speed: viewer.speed });
  /** @param {{target: HTMLInputElement}} input */
  const scrub = ({ target }) => change(() => transport.seek(target.valueAsNumber));
  return html`<div class="controls">
    <button
      class="primary ${invitesPlay(frame) ? "inviting" : ""}"
      data-action=${action}
      title=${words.say("player.keys")}
      @click=${() => change(() => transport.toggle())}
    >
      ${icon(action)}${words.say(`player.${action}`)}
    </button>
    <div class="joined">
      ${mover(frame, "first", -Infinity)}${mover(frame, "back", -1)}${mover(frame, "forward", 1)}
      ${mover(frame, "last", Infinity)}
    </div>
    <input
      type="range"
      data-role="scrubber"
      aria-label=${words.say("player.scrub")}
      aria-valuetext=${event ? `${position}: ${plainSentence(frame, event)}` : position}
      style="--share:${history.last > 0 ? moment.step / history.last : 1}"
      max=${Math.max(history.last, 0)}
      .value=${live(String(moment.step))}
      @input=${scrub}
    />
    <span class="position" data-widest=${widest}><span data-role="position">${position}</span></span>
    <span class="clock" data-role="clock" title=${words.say("player.clock")}>
      ${icon("clock")}${words.duration(frame.clock)}
    </span>
    <button
      class="speed"
      data-action="speed"
      title=${speed}
      aria-label=${speed}
      @click=${() => change(() => transport.nextSpeed())}
    >
      ${viewer.speed}×
    </button>
    <button data-action="present" @click=${() => change(() => (viewer.presenting = !viewer.presenting))}>
      ${icon(viewer.presenting ? "cross" : "present")}${words.say(viewer.presenting ? "player.leave" : "player.present")}
    </button>
  </div>`;
}

/**
 * At either end the button only looks disabled, since a disabled button drops the keyboard's focus.
 * @param {Frame} frame
 * @param {"first" | "back" | "forward" | "last"} action
 * @param {number} distance
 */
function mover({ words, moment, transport, change }, action, distance) {
  const label = words.say(`player.${action}`);
  return html`<button
    data-action=${action}
    title=${label}
    aria-label=${label}
    aria-disabled=${distance < 0 ? moment.step <= 0 : transport.following}
    @click=${() => change(() => transport.seek(transport.step + distance))}
  >
    ${icon(action)}
  </button>`;
}
