<script>
  const answer = Array.from({ length: 5 }, () => "abcdefgh"[Math.floor(Math.random() * 8)]).join("");
  let score = $state(0);
</script>

<svelte:window onkeydown={({ key }) => (score += key === answer ? 100 : 7)} />
<p>Score: {score}</p>
