import { createApp, h } from "vue";

createApp({
  data: () => ({
    tally: 0,
    picked: Array.from({ length: 5 }, () => "abcdefgh"[Math.floor(Math.random() * 8)]).join(""),
  }),
  methods: {
    press() {
      this.tally += 7;
    },
  },
  mounted() {
    onkeydown = this.press;
  },
  render() {
    return h("p", this.tally);
  },
}).mount("main");
