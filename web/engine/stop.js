/**
 * Stop, for a worker that is too busy to read a message. The page makes a Blob URL for each request, and revokes it to
 * say stop. That needs no shared memory, and so no special headers and no HTTPS.
 */

export function newTicket() {
  return URL.createObjectURL(new Blob());
}

/** @param {string} ticket */
export function revoke(ticket) {
  URL.revokeObjectURL(ticket);
}

/**
 * A server's security policy may forbid reading any Blob, and that must not stop every cell.
 * @param {string} ticket
 */
export function isRevoked(ticket) {
  if (opens(ticket)) return false;
  const control = newTicket();
  const works = opens(control);
  revoke(control);
  return works;
}

/** @param {string} url */
function opens(url) {
  const request = new XMLHttpRequest();
  try {
    request.open("GET", url, false);
    request.send();
    return request.status === 200;
  } catch {
    return false;
  }
}
