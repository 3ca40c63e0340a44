<?xml version="1.0" encoding="utf-8"?>
<testsuites name="gameeval" tests="2" failures="0" errors="0" skipped="0">
  <testsuite name="random" tests="1" failures="0" errors="0" skipped="0">
    <testcase classname="random.stroll" name="cross episode 0">
      <system-out>success: progress 1, score 60, 2 steps, boundary clean</system-out>
    </testcase>
  </testsuite>
  <testsuite name="noop" tests="1" failures="0" errors="0" skipped="0">
    <testcase classname="noop.stroll" name="cross episode 0">
      <system-out>truncated: progress 0, score 60, 2 steps, boundary clean</system-out>
    </testcase>
  </testsuite>
</testsuites>
