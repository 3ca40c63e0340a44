const RETRY_MS = 1000;

/** What the server refused, or the page refuses in its place. */
export class Refused extends Error {
  constructor({ code, message }) {
    super(message);
    this.code = code;
  }
}

function token() {
  return encodeURIComponent(location.hash.slice(1));
}

// Another token is another player.
addEventListener("hashchange", () => location.reload());

export async function request(path, options = {}) {
  const headers = { Authorization: `Bearer ${token()}`, ...options.headers };
  const response = await fetch(`v1/${path}`, { ...options, headers });
  if (response.ok) return response;
  throw new Refused((await response.json()).error);
}

/** Asks until the server answers. The same key goes with each try, so nothing is played twice. */
export async function ask(method, path, body, onOffline) {
  const key = crypto.getRandomValues(new Uint32Array(4)).join("-");
  const options = { method, headers: { "Idempotency-Key": key }, body: body && JSON.stringify(body) };
  while (true) {
    try {
      return await (await request(path, options)).json();
    } catch (error) {
      if (error instanceof Refused && error.code !== "too_many_requests") throw error;
      onOffline();
      await pause(RETRY_MS);
    }
  }
}

export function liveSocket(id) {
  const address = new URL(`v1/episodes/${id}/live`, location.href);
  address.protocol = address.protocol.replace("http", "ws");
  return new WebSocket(address, ["gameeval", `bearer.${token()}`]);
}

export function pause(milliseconds) {
  return new Promise((resolve) => setTimeout(resolve, milliseconds));
}
