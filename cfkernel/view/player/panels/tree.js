/** A scope as a tree that opens and closes, with its changes, shared objects and hidden names marked. */

/** @import { Frame, Key, ObjectId, Thread } from "../types.js" */
/** @import { Entry } from "../moment.js" */

import { html, nothing } from "lit-html";
import { slotAt, slotOf } from "../heap.js";
import { touches } from "../moment.js";
import { refOf, valueText } from "../wording.js";
import { clip, NAMES_LISTED } from "../words.js";
import { icon } from "./icons.js";
import { firstOf } from "./parts.js";

/**
 * @typedef {object} Branch
 * @property {ObjectId} id
 * @property {boolean} beforeVariables Whether a bare name is looked up here and then in the page's `variables`.
 * @property {string} address The way to it through the tree.
 * @property {ObjectId[]} ancestors
 */

const ROWS_AT_FIRST = 8;
const OPEN_AT_FIRST = 4;
const DEEPEST_OPENED = 8;
const LONGEST_PREVIEW = 26;

/**
 * @param {Frame} frame
 * @param {string} scope
 * @param {ObjectId} id
 * @param {string} slot
 * @param {Thread} [owner]
 */
export function scopeTree(frame, scope, id, slot, owner) {
  const { words, moment, viewer, heap } = frame;
  if (!sizeOf(frame, id) && !removedKeys(frame, id).length) return "";
  const open = viewer.open.get(slot) ?? true;
  const mark = open ? undefined : heap.touched(id);
  const beforeVariables = scope === "local" && owner?.role !== "task";
  return html`<div class="scope" data-scope=${scope} data-ref=${id}>
    <div class="scope-name" data-mark=${mark ?? nothing}>
      ${opener(frame, slot, open, scope, true)}${open ? "" : clip(valueText({ ref: id }, moment), 40)}
      ${mark ? html`<em>${words.say(`scope.${mark}`)}</em>` : ""}
    </div>
    ${open ? rows(frame, { id, beforeVariables, address: slot, ancestors: [id] }) : ""}${sameObject(frame, id, slot)}
  </div>`;
}

/**
 * @param {Frame} frame
 * @param {Branch} branch
 * @returns {unknown}
 */
function rows(frame, branch) {
  const { words, moment, event, heap } = frame;
  const entries = moment.entries(branch.id);
  const [first, more] = firstOf(frame, branch.address, entries, ROWS_AT_FIRST);
  // The row of this step shows however far down it is.
  const current = entries
    .slice(first.length)
    .filter(
      ([key, entry]) =>
        stepOf(frame, entry) >= frame.since || touches(event, branch.id, key) || heap.touched(refOf(entry.value)),
    )
    .slice(-1);
  const unrecorded = sizeOf(frame, branch.id) - entries.length;
  return html`<ul class="rows">
    ${[...first, ...current].map(([key, entry]) => row(frame, branch, key, entry))}
    ${removedKeys(frame, branch.id).map(
      (key) =>
        html`<li data-removed=${key}>
          <div class="row" data-mark="changed"><s>${key}</s><em>${words.say("scope.removed")}</em></div>
        </li>`,
    )}
    ${more ? html`<li>${more}</li>` : ""}
    ${unrecorded > 0 ? html`<li class="quiet">${words.say("scope.unrecorded", { count: words.number(unrecorded) })}</li>` : ""}
  </ul>`;
}

/**
 * @param {Frame} frame
 * @param {Branch} branch
 * @param {Key} key
 * @param {Entry} entry
 */
function row(frame, branch, key, entry) {
  const { words, moment, viewer, heap } = frame;
  const ref = refOf(entry.value);
  const address = slotOf(branch.address, key);
  const cyclic = ref !== undefined && branch.ancestors.includes(ref);
  const size = ref === undefined ? 0 : sizeOf(frame, ref);
  // A cycle opens only when asked, one turn at a time.
  const depth = branch.ancestors.length;
  const onTheWay = depth <= DEEPEST_OPENED && heap.leadsToTouch(slotOf(`#${branch.id}`, key));
  const openAtFirst = !cyclic && (onTheWay || (depth === 1 && size <= OPEN_AT_FIRST));
  const open = size > 0 && (viewer.open.get(address) ?? openAtFirst);
  const mark = markOf(frame, branch, key, entry, open || cyclic);
  const hidden = hiddenName(frame, branch, key);
  let text = clip(valueText(entry.value, moment, cyclic ? 0 : 1), 200);
  const counted = size > 0 && (open || text.length > LONGEST_PREVIEW);
  let notes, children;
  if (ref !== undefined) {
    notes = cyclic
      ? remark("cycle", "link", words.say("scope.cycle", { place: heap.path(heap.places(ref)[0]) }))
      : sameObject(frame, ref, slotOf(`#${branch.id}`, key));
    if (counted) {
      const { type, title } = moment.object(ref);
      text = title ?? words.say(`scope.${type}`, { count: words.number(size) });
    }
    if (open) {
      children = rows(frame, { ...branch, id: ref, address, ancestors: [...branch.ancestors, ref] });
    }
  }
  return html`<li data-key=${key} data-ref=${ref ?? nothing}>
    <div class="row" data-mark=${mark ?? nothing} title=${mark === "latest" ? words.say("scope.latest") : nothing}>
      ${opener(frame, address, open, typeof key === "number" ? `[${key}]` : key, size > 0)}
      <bdi class=${counted ? "quiet" : "value"} data-role="value">${text}</bdi>
      ${markLabel(frame, mark, entry)}
    </div>
    ${hidden ? remark("hides", "hidden", words.say("scope.hides", { name: hidden })) : ""}${notes}${children}
  </li>`;
}

/**
 * @param {Frame} frame
 * @param {string} address
 * @param {boolean} open
 * @param {Key} label
 * @param {boolean} opens
 */
function opener({ viewer, rearrange }, address, open, label, opens) {
  if (!opens) return html`<bdi class="key">${label}</bdi>`;
  const toggle = () => rearrange(() => viewer.open.set(address, !open));
  return html`<button class="key" data-action="toggle" aria-expanded=${open} @click=${toggle}>
    ${icon("forward")}<bdi>${label}</bdi>
  </button>`;
}

/**
 * A closed row stands for all that is inside it; an open one leaves the mark to its own rows.
 * @param {Frame} frame
 * @param {Branch} branch
 * @param {Key} key
 * @param {Entry} entry
 * @param {boolean} open
 */
function markOf(frame, branch, key, entry, open) {
  const { event, since, heap } = frame;
  const step = open ? entry.step : stepOf(frame, entry);
  if (touches(event, branch.id, key)) return event?.kind === "read" ? "read" : "changed";
  if (step >= since) return "changed";
  if (event?.kind === "inspect" && event.args?.object === refOf(entry.value)) return "read";
  const inside = open ? undefined : heap.touched(refOf(entry.value));
  if (inside) return inside;
  return step >= 0 && step === heap.latest(branch.ancestors[0]) ? "latest" : undefined;
}

/**
 * @param {Frame} frame
 * @param {string | undefined} mark
 * @param {Entry} entry
 */
function markLabel({ words, moment, since }, mark, { step, was, unseen }) {
  if (!mark) return "";
  if (mark === "latest") return html`<em role="img" aria-label=${words.say("scope.latest")}>${icon("dot")}</em>`;
  if (mark === "read" || step < since || unseen) return html`<em>${words.say(`scope.${mark}`)}</em>`;
  if (was === undefined) return html`<em>${words.say("scope.new")}</em>`;
  return html`<em>${words.say("scope.was", { value: clip(valueText(was, moment, 0), 16) })}</em>`;
}

/**
 * @param {Frame} frame
 * @param {Branch} branch
 * @param {Key} key
 */
function hiddenName({ history, moment }, { id, beforeVariables, ancestors }, key) {
  if (ancestors.length > 1) return undefined;
  const variables = moment.scopes.get("variables");
  if (beforeVariables && variables !== undefined) {
    for (const name of moment.object(variables).entries.keys()) {
      if (`${name}`.toLowerCase() === `${key}`.toLowerCase()) return `variables.${name}`;
    }
  }
  return history.hiddenBy(id, key);
}

/**
 * @param {Frame} frame
 * @param {ObjectId} id
 * @param {string} slot
 */
function sameObject({ words, heap }, id, slot) {
  const others = heap.places(id).filter((place) => place.holder !== id && slotAt(place) !== slot);
  if (!others.length) return "";
  const paths = others.slice(0, NAMES_LISTED).map((place) => heap.path(place));
  return remark("same", "link", words.say("scope.same", { places: words.list(paths, others.length - paths.length) }));
}

/**
 * @param {string} role
 * @param {import("./icons.js").IconName} picture
 * @param {string} text
 */
function remark(role, picture, text) {
  return html`<p class="remark" data-role=${role}>${icon(picture)}<span>${text}</span></p>`;
}

/**
 * @param {Frame} frame
 * @param {Entry} entry
 */
function stepOf({ heap }, entry) {
  return Math.max(entry.step, heap.latest(refOf(entry.value)));
}

/**
 * @param {Frame} frame
 * @param {ObjectId} id
 */
function sizeOf({ moment }, id) {
  const { entries, size } = moment.object(id);
  return Math.max(entries.size, size);
}

/**
 * An array's items shift down when one goes, so only a struct's removed keys mean something.
 * @param {Frame} frame
 * @param {ObjectId} id
 */
function removedKeys({ event, moment }, id) {
  const { type, entries } = moment.object(id);
  return (type === "struct" ? (event?.changes ?? []) : [])
    .filter(([kind, target, key]) => kind === "delete" && target === id && !entries.has(key))
    .slice(0, ROWS_AT_FIRST)
    .map(([, , key]) => key);
}
