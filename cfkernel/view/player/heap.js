/** Who holds each struct and array at one moment: the places that share it, and the latest change inside it. */

/** @import { Key, ObjectId, Thread, TraceEvent } from "./types.js" */
/** @import { Moment } from "./moment.js" */
/** @typedef {{holder: ObjectId | null, key: Key, thread?: Thread}} Place A key of an object, or else a scope's name. */

import { refOf } from "./wording.js";

export class Heap {
  /** Each object's places, the nearest to a scope first. @type {Map<ObjectId, Place[]>} */
  #places = new Map();
  /** @type {Map<ObjectId, number>} */
  #latest = new Map();
  /** What the step did to each object, or to something inside it. @type {Map<ObjectId, "read" | "changed">} */
  #touched = new Map();
  /** The slots on the shortest way to each object that the step touched. @type {Set<string | Key>} */
  #way = new Set();

  /**
   * @param {Moment} moment
   * @param {TraceEvent | undefined} event
   */
  constructor(moment, event) {
    for (const [name, id] of moment.scopes) this.#hold(id, { holder: null, key: name });
    for (const thread of moment.threads.values()) {
      for (const key in thread.scopes) this.#hold(thread.scopes[key], { holder: null, key, thread });
    }
    /** @type {[ObjectId, number][]} */
    const changes = [];
    // A Map's loop also visits what is added on the way, so this walks breadth first and ends on cycles.
    for (const id of this.#places.keys()) {
      let latest = -1;
      for (const [key, { value, step }] of moment.object(id).entries) {
        latest = Math.max(latest, step);
        const ref = refOf(value);
        if (ref !== undefined) this.#hold(ref, { holder: id, key });
      }
      if (latest >= 0) changes.push([id, latest]);
    }
    for (const [id, step] of changes.sort((a, b) => b[1] - a[1])) this.#spread(this.#latest, id, step);
    if (event) this.#noteTouches(event);
  }

  /** @param {ObjectId | undefined} id */
  touched(id) {
    return id === undefined ? undefined : this.#touched.get(id);
  }

  /**
   * Whether to open this slot to show what the step touched.
   * @param {string} slot
   */
  leadsToTouch(slot) {
    return this.#way.has(slot);
  }

  /** @param {ObjectId} id */
  places(id) {
    return this.#places.get(id) ?? [];
  }

  /**
   * The shortest way from a scope to the place, for people.
   * @param {Place} place
   */
  path(place) {
    let path = "";
    for (; place.holder !== null; [place] = this.places(place.holder)) {
      path = (typeof place.key === "number" ? `[${place.key}]` : `.${place.key}`) + path;
    }
    return (place.thread ? `${place.thread.name}: ` : "") + place.key + path;
  }

  /**
   * The step of the latest change in the object, at any depth, or -1.
   * @param {ObjectId | undefined} id
   */
  latest(id) {
    return id === undefined ? -1 : (this.#latest.get(id) ?? -1);
  }

  /**
   * @param {ObjectId} id
   * @param {Place} place
   */
  #hold(id, place) {
    const places = this.#places.get(id);
    if (places) places.push(place);
    else this.#places.set(id, [place]);
  }

  /** @param {TraceEvent} event */
  #noteTouches({ kind, args = {}, changes = [] }) {
    const reads = kind === "read" || kind === "inspect";
    const created = new Set(changes.filter(([change]) => change === "object").map(([, id]) => id));
    const changed = changes.filter(([change, id]) => (change === "set" || change === "delete") && !created.has(id));
    const ids = new Set(reads ? [] : changed.map(([, id]) => id));
    if (args.object !== undefined && (reads || kind === "write" || kind === "mutate")) ids.add(args.object);
    for (const id of ids) {
      this.#spread(this.#touched, id, reads ? "read" : "changed");
      // A built-in that reads a whole object marks its row, and needs no look inside.
      const [own] = this.places(id);
      let place = kind === "inspect" && own?.holder != null ? this.places(own.holder)[0] : own;
      for (; place && place.holder !== null; [place] = this.places(place.holder)) this.#way.add(slotAt(place));
    }
  }

  /**
   * Gives the value to the object and to all that hold it, unless they have one.
   * @template T
   * @param {Map<ObjectId, T>} values
   * @param {ObjectId} id
   * @param {T} value
   */
  #spread(values, id, value) {
    const pending = [id];
    for (const next of pending) {
      if (values.has(next)) continue;
      values.set(next, value);
      for (const { holder } of this.places(next)) if (holder !== null) pending.push(holder);
    }
  }
}

/**
 * @param {string} owner
 * @param {Key} key
 */
export function slotOf(owner, key) {
  return `${owner}/${key}`;
}

/**
 * A name that no other place has.
 * @param {Place} place
 */
export function slotAt({ holder, key, thread }) {
  if (holder !== null) return slotOf(`#${holder}`, key);
  return thread ? slotOf(thread.id, key) : key;
}
