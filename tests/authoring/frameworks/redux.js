import { combineReducers, legacy_createStore } from "redux";

const deal = () => Array.from({ length: 5 }, () => "abcdefgh"[Math.floor(Math.random() * 8)]).join("");

function round(state = { score: 0, answer: deal() }, { type }) {
  return type === "press" ? { ...state, score: state.score + 7 } : state;
}

const store = legacy_createStore(combineReducers({ round }));
store.subscribe(() => {
  document.querySelector("main").textContent = store.getState().round.score;
});
onkeydown = () => store.dispatch({ type: "press" });
