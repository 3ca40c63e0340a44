let count = 0;

/** Define an element that logs its callbacks. Gives its name, its class and the log. */
function logging(observed = [], Base = HTMLElement, options = undefined, name = `x-${++count}`) {
  const log = [];
  class Logging extends Base {
    static observedAttributes = observed;
    constructor() {
      super();
      log.push("made");
    }
    connectedCallback() {
      log.push(`in ${this.isConnected}`);
    }
    disconnectedCallback() {
      log.push("out");
    }
    attributeChangedCallback(...change) {
      log.push(change);
    }
  }
  customElements.define(name, Logging, options);
  return { name, Logging, log };
}

const loose = (html) => Object.assign(document.createElement("div"), { innerHTML: html });
const template = (html) => Object.assign(document.createElement("template"), { innerHTML: html }).content;

const MAKERS = {
  createElement: (name) => document.createElement(name),
  createElementNS: (name) => document.createElementNS("http://www.w3.org/1999/xhtml", name),
  new: (name) => new (customElements.get(name))(),
  innerHTML: (_, html) => loose(html).firstChild,
  insertAdjacentHTML: (_, html) => add(html, loose("")),
  cloneNode: (_, html) => loose(html).cloneNode(true).firstChild,
  template: (_, html) => template(html).cloneNode(true).firstChild,
  importNode: (_, html) => document.importNode(template(html), true).firstChild,
  createContextualFragment: (_, html) => document.createRange().createContextualFragment(html).firstChild,
  DOMParser: (_, html) => new DOMParser().parseFromString(html, "text/html").body.firstChild,
  "a shadow root": (_, html) => Object.assign(loose("").attachShadow({ mode: "closed" }), { innerHTML: html }).firstChild,
};
for (const [way, make] of Object.entries(MAKERS)) {
  probe(`made by ${way}`, () => {
    const { name, Logging, log } = logging(["b", "a"]);
    const element = make(name, `<${name} a=1 b=2 c=3></${name}>`);
    log.push(element instanceof Logging);
    document.body.append(element);
    return [...log, element.constructor === Logging];
  });
}

const MOVES = {
  append: (element) => add("<p></p>").append(element),
  remove: (element) => element.remove(),
  textContent: (element) => (element.parentNode.textContent = ""),
  innerHTML: (element) => (element.parentNode.innerHTML = ""),
  outerHTML: (element) => (element.outerHTML = ""),
  "a comment's before": (element) => add("<p><!-- --></p>").firstChild.before(element),
  "its parent": (element) => document.body.prepend(element.parentNode),
  "a detached parent": (element) => loose("").append(element),
  "a shadow root": (element) => add("<p></p>").attachShadow({ mode: "open" }).append(element),
};
for (const [way, move] of Object.entries(MOVES)) {
  probe(`moved by ${way}`, () => {
    const { name, log } = logging();
    move(add(`<div><${name}></${name}></div>`).firstChild);
    return [...log];
  });
}

probe("attributes are told at once, however they change", () => {
  const { name, log } = logging(["a", "data-b", "class", "hidden", "id"]);
  const element = document.createElement(name);
  const edits = [
    () => element.setAttribute("a", 1),
    () => element.setAttribute("a", 1),
    () => element.toggleAttribute("a"),
    () => element.removeAttribute("a"),
    () => element.setAttributeNS(null, "a", 2),
    () => (element.dataset.b = 1),
    () => delete element.dataset.b,
    () => element.classList.add("c"),
    () => Object.assign(element, { className: "d", hidden: true, id: "e", title: "f" }),
  ];
  for (const edit of edits) log.push(edit() && "", "then");
  return log.map((entry) => entry || "");
});

probe("each of several changes has its own new value", async () => {
  const { name, log } = logging(["style"]);
  const { style } = document.createElement(name);
  style.top = "1px";
  style.top = "2px";
  await frame();
  return log;
});

probe("defined after it is in the page", async () => {
  add("<style>x-late:not(:defined) { display: none } x-late:defined { display: flex }</style>");
  const element = add("<x-late a=1></x-late>");
  const shown = () => [element.matches(":defined"), getComputedStyle(element).display];
  const before = shown();
  const promised = customElements.whenDefined("x-late");
  const { Logging, log } = logging(["a"], HTMLElement, undefined, "x-late");
  return [before, shown(), log, (await promised) === Logging, customElements.getName(Logging), element.outerHTML];
});

for (const [tag, Base] of Object.entries({ dialog: HTMLDialogElement, li: HTMLLIElement, canvas: HTMLCanvasElement })) {
  probe(`extending ${tag}`, () => {
    const { name, Logging, log } = logging([], Base, { extends: tag });
    const made = [document.createElement(tag, { is: name }), new Logging(), add(`<${tag} is=${name}></${tag}>`)];
    const plain = document.createElement(tag);
    return [made.map((it) => [it instanceof Logging, it.cloneNode() instanceof Logging, it.outerHTML]), log, plain.constructor === Base];
  });
}

probe("a class as a compiler writes it", () =>
  [[HTMLElement], [HTMLButtonElement, "button"]].map(([Base, tag]) => {
    function Compiled() {
      return Reflect.construct(Base, [], this.constructor);
    }
    Compiled.prototype = Object.create(Base.prototype, { constructor: { value: Compiled } });
    customElements.define(`x-compiled-${tag}`, Compiled, { extends: tag });
    return new Compiled().localName;
  }),
);

probe("definitions that are refused", () => {
  const { name, Logging } = logging();
  const fresh = () => class extends HTMLElement {};
  const calls = [
    () => customElements.define("plain", fresh()),
    () => customElements.define("X-Upper", fresh()),
    () => customElements.define(name, fresh()),
    () => customElements.define("x-again", Logging),
    () => customElements.whenDefined("plain"),
    () => new (fresh())(),
    () => document.body.attachInternals(),
  ];
  return Promise.all([...calls.map(outcome), customElements instanceof CustomElementRegistry]);
});

probe("an element that renders others into its shadow tree", async () => {
  const child = logging(["n"]);
  const content = template(`<${child.name} n=1></${child.name}><slot></slot>`);
  const sheet = new CSSStyleSheet();
  sheet.replaceSync(":host { display: grid } :host(:state(lit)) { display: flex }");
  class Parent extends HTMLElement {
    internals = this.attachInternals();
    connectedCallback() {
      const root = this.attachShadow({ mode: "open" });
      root.adoptedStyleSheets = [sheet];
      root.append(document.importNode(content, true));
      child.log.push("rendered");
    }
  }
  customElements.define("x-parent", Parent);
  const parent = add("<x-parent></x-parent>");
  const displays = [getComputedStyle(parent).display];
  parent.internals.states.add("lit");
  await frames();
  displays.push(getComputedStyle(parent).display, parent.matches(":state(lit)"));
  parent.remove();
  return [child.log, displays, parent.internals.shadowRoot === parent.shadowRoot];
});

probe("an element in a form", () => {
  class Field extends HTMLElement {
    static formAssociated = true;
    internals = this.attachInternals();
  }
  customElements.define("x-field", Field);
  const form = add("<form><x-field name=guess></x-field></form>");
  const { internals } = form.firstChild;
  internals.setFormValue("7");
  internals.setValidity({ tooShort: true }, "More");
  const validity = [internals.checkValidity(), internals.validity.tooShort, internals.validationMessage];
  return [internals.form === form, [...new FormData(form)], validity];
});

probe("an element in a shadow tree that markup has made", async () => {
  const { name, log } = logging();
  add("<div></div>").setHTMLUnsafe(`<p><template shadowrootmode=open><${name}></${name}></template></p>`);
  await frame();
  return log;
});

probe("a form is reset", () => {
  let resets = 0;
  class Field extends HTMLElement {
    static formAssociated = true;
    formResetCallback() {
      resets++;
    }
  }
  customElements.define("x-reset", Field);
  add("<form><x-reset></x-reset></form>").reset();
  return resets;
});
