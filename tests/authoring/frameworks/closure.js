(() => {
  const answer = Array.from({ length: 5 }, () => "abcdefgh"[Math.floor(Math.random() * 8)]).join("");
  const pen = document.body.appendChild(document.createElement("canvas")).getContext("2d");
  let score = 0;
  const draw = () => {
    pen.clearRect(0, 0, 300, 150);
    pen.fillText(`Score: ${score}`, 10, 20);
  };
  onkeydown = ({ key }) => {
    score += key === answer ? 100 : 7;
    draw();
  };
  draw();
})();
