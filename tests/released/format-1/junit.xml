<?xml version="1.0" encoding="utf-8"?>
<testsuites name="gameeval" tests="24" failures="0" errors="0" skipped="0">
  <testsuite name="solver [assisted]" tests="12" failures="0" errors="0" skipped="0">
    <testcase classname="solver [assisted].brick-storm" name="drizzle episode 0">
      <system-out>truncated: progress 0, score 0, 4 steps, boundary assisted</system-out>
    </testcase>
    <testcase classname="solver [assisted].card-pairs" name="six-pairs episode 0">
      <system-out>truncated: progress 0.333, score 200, 4 steps, boundary assisted</system-out>
    </testcase>
    <testcase classname="solver [assisted].cliff-hopper" name="headland episode 0">
      <system-out>truncated: progress 0, score 0, 4 steps, boundary assisted</system-out>
    </testcase>
    <testcase classname="solver [assisted].code-breaker" name="marked-digits episode 0">
      <system-out>success: progress 1, score 700, 2 steps, boundary assisted</system-out>
    </testcase>
    <testcase classname="solver [assisted].crate-shift" name="two-crates episode 0">
      <system-out>truncated: progress 0.5, score 0, 4 steps, boundary assisted</system-out>
    </testcase>
    <testcase classname="solver [assisted].fleet-hunt" name="lagoon episode 0">
      <system-out>truncated: progress 0.4, score 40, 4 steps, boundary assisted</system-out>
    </testcase>
    <testcase classname="solver [assisted].fog-maze" name="find-chest episode 0">
      <system-out>truncated: progress 0, score 0, 4 steps, boundary assisted</system-out>
    </testcase>
    <testcase classname="solver [assisted].mine-field" name="meadow episode 0">
      <system-out>truncated: progress 0.891, score 41, 4 steps, boundary assisted</system-out>
    </testcase>
    <testcase classname="solver [assisted].night-heist" name="quiet-night episode 0">
      <system-out>truncated: progress 0, score 0, 4 steps, boundary assisted</system-out>
    </testcase>
    <testcase classname="solver [assisted].star-guard" name="scouts episode 0">
      <system-out>truncated: progress 0, score 0, 4 steps, boundary assisted</system-out>
    </testcase>
    <testcase classname="solver [assisted].tunnel-run" name="warm-up episode 0">
      <system-out>truncated: progress 0, score 0, 4 steps, boundary assisted</system-out>
    </testcase>
    <testcase classname="solver [assisted].wire-tangle" name="loose-knot episode 0">
      <system-out>truncated: progress 0.66, score 0, 4 steps, boundary assisted</system-out>
    </testcase>
  </testsuite>
  <testsuite name="random" tests="12" failures="0" errors="0" skipped="0">
    <testcase classname="random.brick-storm" name="drizzle episode 0">
      <system-out>truncated: progress 0, score 0, 4 steps, boundary clean</system-out>
    </testcase>
    <testcase classname="random.card-pairs" name="six-pairs episode 0">
      <system-out>truncated: progress 0, score 0, 4 steps, boundary clean</system-out>
    </testcase>
    <testcase classname="random.cliff-hopper" name="headland episode 0">
      <system-out>truncated: progress 0, score 0, 4 steps, boundary clean</system-out>
    </testcase>
    <testcase classname="random.code-breaker" name="marked-digits episode 0">
      <system-out>truncated: progress 0, score 0, 4 steps, boundary clean</system-out>
    </testcase>
    <testcase classname="random.crate-shift" name="two-crates episode 0">
      <system-out>truncated: progress 0, score 0, 4 steps, boundary clean</system-out>
    </testcase>
    <testcase classname="random.fleet-hunt" name="lagoon episode 0">
      <system-out>truncated: progress 0.1, score 10, 4 steps, boundary clean</system-out>
    </testcase>
    <testcase classname="random.fog-maze" name="find-chest episode 0">
      <system-out>truncated: progress 0, score 0, 4 steps, boundary clean</system-out>
    </testcase>
    <testcase classname="random.mine-field" name="meadow episode 0">
      <system-out>failure: progress 0, score 0, 2 steps, boundary clean</system-out>
    </testcase>
    <testcase classname="random.night-heist" name="quiet-night episode 0">
      <system-out>truncated: progress 0, score 0, 4 steps, boundary clean</system-out>
    </testcase>
    <testcase classname="random.star-guard" name="scouts episode 0">
      <system-out>truncated: progress 0, score 0, 4 steps, boundary clean</system-out>
    </testcase>
    <testcase classname="random.tunnel-run" name="warm-up episode 0">
      <system-out>truncated: progress 0, score 0, 4 steps, boundary clean</system-out>
    </testcase>
    <testcase classname="random.wire-tangle" name="loose-knot episode 0">
      <system-out>truncated: progress 0.33, score 0, 4 steps, boundary clean</system-out>
    </testcase>
  </testsuite>
</testsuites>
