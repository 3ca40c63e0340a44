/*
 * The address says what is on show: #PLACE/PART/PART?choice=value. The choices are the first page's filters,
 * which go along to every place, and the step of a player.
 */

// Browsers refuse to rewrite the address many times a second.
const REWRITE_GAP_MS = 300;

export function linkTo(...parts) {
  return `#${parts.map(encodeURIComponent).join("/")}`;
}

export function episodeLink(episode) {
  return linkTo("episode", ...episode.key);
}

export function comparisonLink(first, second) {
  return linkTo("compare", ...first.key, ...second.key);
}

function decoded(part) {
  try {
    return decodeURIComponent(part);
  } catch {
    return part;
  }
}

export class Address {
  #path = "";
  #query = new URLSearchParams();
  #written = "";
  #cooling = null;
  #watchers = [];

  /** The place and its parts, such as ["episodes"]. */
  get parts() {
    return this.#path.split("/").map(decoded);
  }

  get link() {
    return `#${this.#path}`;
  }

  get(name) {
    return this.#query.get(name) ?? "";
  }

  /** Calls `draw` now, and whenever one of these choices has changed. */
  watch(names, draw) {
    let drawn = null;
    const check = () => {
      const values = JSON.stringify(names.map((name) => this.get(name)));
      if (values !== drawn) draw();
      drawn = values;
    };
    this.#watchers.push(check);
    check();
  }

  /** Takes on the browser's address. */
  read() {
    window.clearTimeout(this.#cooling);
    this.#cooling = null;
    this.#written = location.hash;
    const [path, ...query] = location.hash.slice(1).split("?");
    this.#path = path;
    this.#query = new URLSearchParams(query.join("?"));
    for (const check of this.#watchers) check();
  }

  /** Changes some choices, and with a `link` the place, with no entry in the history. An empty one is cleared. */
  choose(choices, link = this.link) {
    this.#path = link.slice(1);
    for (const [name, value] of Object.entries(choices)) {
      if (value === "" || value === undefined) this.#query.delete(name);
      else this.#query.set(name, value);
    }
    for (const check of this.#watchers) check();
    this.#write();
  }

  /** As `choose`, for a choice that changes fast. The browser's address follows a few times a second. */
  follow(name, value) {
    this.#query.set(name, value);
    if (this.#cooling) return;
    const writeAndWait = () => {
      this.#cooling = this.#write() ? window.setTimeout(writeAndWait, REWRITE_GAP_MS) : null;
    };
    writeAndWait();
  }

  /** Goes to a link with the choices that have been made. The step is the link's own. */
  visit(link) {
    this.#write();
    const [path, own] = link.split("?");
    const kept = [...this.#query].filter(([name]) => name !== "step");
    const target = withQuery(path, new URLSearchParams([...kept, ...new URLSearchParams(own)]));
    if (target === location.hash) window.dispatchEvent(new HashChangeEvent("hashchange"));
    else location.assign(target);
  }

  /** Says whether it wrote. It never does over an address that the reader has gone to meanwhile. */
  #write() {
    const address = new URL(withQuery(this.link, this.#query), location.href);
    if (location.hash !== this.#written || address.hash === location.hash) return false;
    history.replaceState(null, "", address);
    this.#written = location.hash;
    return true;
  }
}

function withQuery(link, query) {
  return query.size ? `${link}?${query}` : link;
}
