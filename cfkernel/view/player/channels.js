/**
 * Where players meet kernels. The lab extension or the channel's own widget connects a kernel's channel, and players
 * listen. Each of the three brings its own copy of this file, so the page holds the state.
 */

/**
 * @typedef {{type: string, key?: string, [field: string]: any}} Message
 * @typedef {{send: (request: Message) => void, direct?: boolean}} Link `direct` marks the lab extension's.
 * @typedef {{hear: (channel: string, message: Message) => void}} Listener
 * @typedef {{links: Map<string, Link>, listeners: Set<WeakRef<Listener>>}} Channels
 */

const page = /** @type {{cfkernelChannels1?: Channels}} */ (globalThis);
const { links, listeners } = (page.cfkernelChannels1 ??= { links: new Map(), listeners: new Set() });

/**
 * Passes on a message from the kernel, which shows that it is there. Only one link speaks for a channel.
 * @param {string} channel
 * @param {Link} link
 * @param {Message} message
 */
export function relay(channel, link, message) {
  const current = links.get(channel);
  if (current !== link) {
    if (current?.direct) return;
    links.set(channel, link);
    announce(channel, { type: "connected" });
  }
  announce(channel, message);
}

/**
 * @param {string} channel
 * @param {Link} link
 */
export function disconnect(channel, link) {
  if (links.get(channel) !== link) return;
  links.delete(channel);
  announce(channel, { type: "disconnected" });
}

/** @param {string} channel */
export function linkTo(channel) {
  return links.get(channel);
}

/**
 * A notebook closes without a word, so this does not keep the listener alive.
 * @param {Listener} listener
 * @returns {() => void} Stops listening.
 */
export function listen(listener) {
  const reference = new WeakRef(listener);
  listeners.add(reference);
  return () => listeners.delete(reference);
}

/**
 * @param {string} channel
 * @param {Message} message
 */
function announce(channel, message) {
  for (const reference of listeners) {
    const listener = reference.deref();
    if (listener) listener.hear(channel, message);
    else listeners.delete(reference);
  }
}
