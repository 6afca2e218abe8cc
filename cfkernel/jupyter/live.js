/**
 * Shows a widget where no widget output is: in the `<cfkernel-live>` element that has its key. With no kernel behind
 * it, that element stays empty, and the saved copy under it shows.
 */

/** @import { controlWidget } from "../view/player/control-widget.js" */
/** @import { Model, widget } from "../view/player/widget.js" */

const SLOT = "cfkernel-live";

/** How to fill each key's slot. Every widget brings its own copy of this file, so the page holds the one map. */
const fillers = /** @type {Map<string, (slot: HTMLElement) => void>} */ (
  /** @type {any} */ (globalThis).cfkernelFillers ??= new Map()
);

if (!customElements.get(SLOT)) {
  customElements.define(
    SLOT,
    class extends HTMLElement {
      connectedCallback() {
        fillers.get(this.dataset.key ?? "")?.(this);
      }
    },
  );
}

/**
 * @param {Model} model
 * @param {(context: {model: Model, el: HTMLElement}) => () => void} render
 */
function slotsOf(model, render) {
  const key = model.get("key");
  /** @type {Map<HTMLElement, () => void>} */
  const filled = new Map();

  /** @param {HTMLElement} slot */
  function fill(slot) {
    if (filled.has(slot)) return;
    slot.appendChild(document.createElement("style")).textContent = `[data-cfkernel-copy="${key}"]{display:none}`;
    filled.set(slot, render({ model, el: slot }));
  }

  return {
    startFilling() {
      fillers.set(key, fill);
      for (const slot of document.querySelectorAll(SLOT))
        if (slot instanceof HTMLElement && slot.dataset.key === key) fill(slot);
    },
    stopFilling() {
      fillers.delete(key);
    },
    empty() {
      for (const [slot, destroy] of filled) {
        destroy();
        slot.replaceChildren();
      }
      filled.clear();
    },
  };
}

/** @param {ReturnType<typeof widget>} inner */
export function alsoInSlots(inner) {
  return {
    render: inner.render,

    /** @param {{model: Model}} context */
    initialize({ model }) {
      const stopListening = inner.initialize({ model });
      const slots = slotsOf(model, inner.render);

      /** A run that has ended stays: after a reload of the page, the kernel can no longer renew the saved copy. */
      function loseKernel() {
        slots.stopFilling();
        if (model.get("batch").header?.state === "background") slots.empty();
      }

      slots.startFilling();
      model.on("comm_live_update", loseKernel);
      return () => {
        loseKernel();
        stopListening();
      };
    },
  };
}

/**
 * Controls show only once their kernel has spoken: a notebook that saves widget state brings back models that have none.
 * @param {ReturnType<typeof controlWidget>} inner
 */
export function whileKernelAnswers(inner) {
  return {
    /** @param {{model: Model}} context */
    initialize({ model }) {
      const slots = slotsOf(model, inner.render);

      function loseKernel() {
        slots.stopFilling();
        slots.empty();
      }

      model.on("msg:custom", slots.startFilling);
      model.on("comm_live_update", loseKernel);
      model.send({ type: "hello" });
      return loseKernel;
    },
  };
}
