/** Present: the player over the whole window, in large type, and on the whole screen where the browser allows. */

/** The player is laid out at about this size, and enlarged to fill the window. */
const [WIDTH, HEIGHT] = [880, 540];

export class Presentation {
  /** A modal dialog is above everything, whatever clips the notebook, and needs no permission. */
  #dialog = document.createElement("dialog");
  #shell;
  #onLeave;

  /**
   * @param {import("./shell.js").Shell} shell
   * @param {string} label
   * @param {() => void} onLeave The viewer has left by the browser's own means.
   */
  constructor(shell, label, onLeave) {
    this.#shell = shell;
    this.#onLeave = onLeave;
    this.#dialog.setAttribute("aria-label", label);
    this.#dialog.addEventListener("cancel", onLeave);
  }

  get scale() {
    return this.#dialog.open ? Math.max(Math.min(innerWidth / WIDTH, innerHeight / HEIGHT), 1) : 1;
  }

  /** @param {boolean} wanted */
  show(wanted) {
    const { host, root } = this.#shell;
    const dialog = this.#dialog;
    if (wanted && !dialog.open) {
      // The notebook underneath keeps its place.
      host.style.minHeight = `${host.offsetHeight}px`;
      root.replaceWith(dialog);
      dialog.append(root);
      dialog.showModal();
      document.addEventListener("fullscreenchange", this.#onScreenChange);
      // The document, and not the player: a live player is replaced when its run ends.
      if (!document.fullscreenElement) document.documentElement.requestFullscreen?.().catch(() => {});
    } else if (!wanted && root.parentNode === dialog) {
      this.release();
      dialog.close();
      dialog.replaceWith(root);
      host.style.minHeight = "";
      if (document.fullscreenElement) document.exitFullscreen();
    }
    root.style.setProperty("--scale", `${this.scale}`);
  }

  release() {
    document.removeEventListener("fullscreenchange", this.#onScreenChange);
  }

  #onScreenChange = () => {
    if (!this.#dialog.isConnected) return this.release();
    if (!document.fullscreenElement) return this.#onLeave();
    // Whatever went on top last covers the rest.
    this.#dialog.close();
    this.#dialog.showModal();
  };
}
