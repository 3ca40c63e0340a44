import Phaser from "phaser";

class Play extends Phaser.Scene {
  create() {
    this.answer = Array.from({ length: 5 }, () => "abcdefgh"[Math.floor(Math.random() * 8)]).join("");
    this.score = 0;
    const label = this.add.text(10, 10, "0");
    this.input.keyboard.on("keydown", () => label.setText((this.score += 7)));
  }
}

new Phaser.Game({ type: Phaser.CANVAS, width: 200, height: 100, scene: new Play("play") });
