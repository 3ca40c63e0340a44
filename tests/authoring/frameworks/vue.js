import { createApp, h, ref } from "vue";

createApp({
  setup() {
    const answer = Array.from({ length: 5 }, () => "abcdefgh"[Math.floor(Math.random() * 8)]).join("");
    const score = ref(0);
    onkeydown = ({ key }) => {
      score.value += key === answer ? 100 : 7;
    };
    return () => h("p", `Score: ${score.value}`);
  },
}).mount("main");
