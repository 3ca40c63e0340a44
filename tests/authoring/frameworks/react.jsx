import React, { useEffect, useState } from "react";
import { createRoot } from "react-dom/client";

const deal = () => Array.from({ length: 5 }, () => "abcdefgh"[Math.floor(Math.random() * 8)]).join("");

function Game() {
  const [answer] = useState(deal);
  const [score, setScore] = useState(0);
  useEffect(() => {
    onkeydown = ({ key }) => setScore((old) => old + (key === answer ? 100 : 7));
  }, [answer]);
  return <p>Score: {score}</p>;
}

createRoot(document.querySelector("main")).render(<Game />);
