import { el, toggle } from "../../report/js/dom.js";

/** The buttons and fields for what a plain key press or click cannot say. */
export function tools(start, stage, isLive, refocus) {
  const allows = (...types) => types.some((type) => start.actions.includes(type));
  const button = (text, action) => el("button", { onclick: () => play(action) }, text);
  const play = (action) => {
    stage.play(() => ({ ...action }));
    refocus();
  };
  const controls = start.controls.map((name) => button(name, { type: "control", name }));
  const giveUp = el("button.give-up", { onclick: confirmed(stage.giveUp) }, "Give up");
  if (isLive) return giveUp;

  const modes = {
    press: "Press",
    ...(allows("click") && { double: "Double" }),
    ...(allows("move") && { move: "Point" }),
    ...(allows("key_down", "mouse_down") && { hold: "Keep down" }),
  };
  const modeToggle = toggle("What a key or a click does", modes, (mode) => {
    stage.mode = mode;
    modeToggle.show(mode);
    refocus();
  });
  return [
    controls,
    allows("wait") && button("Wait", { type: "wait" }),
    Object.keys(modes).length > 1 && modeToggle.element,
    allows("type") && typing(play),
    stepLength(start, stage, refocus),
    giveUp,
  ];
}

function typing(play) {
  const field = el("input", { type: "text", maxlength: 1000, "aria-label": "Text to type" });
  Object.assign(field, { placeholder: "Text, as one step", autocomplete: "off", spellcheck: false });
  const onsubmit = (event) => {
    event.preventDefault();
    if (field.value) play({ type: "type", text: field.value });
    field.value = "";
  };
  return el("form", { onsubmit }, field, el("button", null, "Type"));
}

function stepLength(start, stage, refocus) {
  const attributes = { type: "number", min: 1, max: 3600, value: start.stepTicks, required: true };
  const field = el("input", attributes);
  field.oninput = () => {
    if (field.checkValidity()) stage.ticks = field.valueAsNumber;
  };
  field.onblur = () => {
    field.value = stage.ticks ?? start.stepTicks;
  };
  field.onkeyup = (event) => event.key === "Enter" && refocus();
  return el("label", { title: "A tick is a sixtieth of a second." }, "Ticks a step", field);
}

/** A level is dealt once, so the first click only asks. */
function confirmed(act) {
  return ({ currentTarget: button }) => {
    if (button.classList.contains("warned")) return act();
    const { textContent } = button;
    button.classList.add("warned");
    button.textContent = "Really give up?";
    button.onblur = () => {
      button.classList.remove("warned");
      button.textContent = textContent;
    };
  };
}
