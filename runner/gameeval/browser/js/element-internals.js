// `attachInternals` for the custom elements that custom-elements.js keeps, which the browser does not know as such.

import { shadowRootOf } from "./elements.js";
import { guarded, listenToWindow, replaceMethod, standIn } from "./patch.js";
import { rewritePseudoClass } from "./selectors.js";

// Selectors can see a custom state only as an attribute.
const STATES_ATTRIBUTE = "custom-states";
const STATE_CLASS = /:state\(([^()]+)\)/g;
const VALIDITY_FLAGS = Object.keys(ValidityState.prototype).filter((flag) => flag !== "valid");
// For each element with internals: the value that it gives its form.
const formValues = new WeakMap();

const notSupported = (message) => new DOMException(message, "NotSupportedError");

function customStates(element) {
  const states = new Set();
  for (const name of ["add", "delete", "clear"]) {
    states[name] = (state) => {
      const result = Set.prototype[name].call(states, state);
      if (states.size) element.setAttribute(STATES_ATTRIBUTE, [...states].join(" "));
      else element.removeAttribute(STATES_ATTRIBUTE);
      return result;
    };
  }
  return states;
}

function formInternals(element) {
  let faults = {};
  const isValid = () => !VALIDITY_FLAGS.some((flag) => faults[flag]);
  const checkValidity = () => {
    if (!isValid()) dispatchEvent.call(element, new Event("invalid", { cancelable: true }));
    return isValid();
  };
  return {
    get form() {
      return element.closest("form");
    },
    get labels() {
      const labels = [...element.getRootNode().querySelectorAll("label")];
      return labels.filter((label) =>
        label.htmlFor ? label.htmlFor === element.id : label.contains(element),
      );
    },
    get validity() {
      return {
        ...Object.fromEntries(VALIDITY_FLAGS.map((flag) => [flag, !!faults[flag]])),
        valid: isValid(),
      };
    },
    get validationMessage() {
      return isValid() ? "" : faults.message;
    },
    willValidate: true,
    setValidity(flags, message) {
      faults = { ...flags, message };
    },
    setFormValue: (value) => void formValues.set(element, value),
    checkValidity,
    reportValidity: checkValidity,
  };
}

function addFormValues({ target, formData }) {
  for (const element of target.querySelectorAll(":not([disabled])")) {
    const value = formValues.get(element) ?? null;
    if (value instanceof FormData) for (const entry of value) formData.append(...entry);
    else if (value !== null && element.hasAttribute("name"))
      formData.append(element.getAttribute("name"), value);
  }
}

/** `classOf(element)` is the class of a custom element, and undefined for any other. */
export function installInternals(classOf) {
  const aria = Object.keys(ElementInternals.prototype).filter((name) => /^(aria|role$)/.test(name));
  rewritePseudoClass(STATE_CLASS, `[${STATES_ATTRIBUTE}~="$1"]`);
  listenToWindow("formdata", addFormValues);
  const resetFields = (form) => {
    for (const element of form.querySelectorAll("*")) {
      if (classOf(element)?.formAssociated) guarded(() => element.formResetCallback?.());
    }
  };
  listenToWindow(
    "reset",
    (event) => event.isTrusted && !event.defaultPrevented && resetFields(event.target),
    false,
  );
  replaceMethod(HTMLElement.prototype, "attachInternals", (element) => {
    if (!classOf(element)) throw notSupported("Unable to attach ElementInternals to non-custom elements.");
    if (formValues.has(element))
      throw notSupported("ElementInternals for this element was already attached.");
    formValues.set(element, null);
    const fields = {
      ...Object.fromEntries(aria.map((name) => [name, null])),
      states: customStates(element),
      get shadowRoot() {
        return shadowRootOf(element);
      },
    };
    return standIn(ElementInternals, fields, classOf(element).formAssociated ? formInternals(element) : {});
  });
}
