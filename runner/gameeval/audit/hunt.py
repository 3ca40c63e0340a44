"""Plays a lead world and its twins along one path after another, and gathers what they show."""

import asyncio
import hashlib
import json
from collections import deque
from collections.abc import Awaitable, Sequence
from dataclasses import replace

from gameeval.audit.takes import Script, Stage, Take, following
from gameeval.audit.worlds import World, Worlds
from gameeval_projections.audit import pixels
from gameeval_projections.audit.evidence import Evidence, field_of
from gameeval_projections.audit.examiner import Examiner
from gameeval_projections.audit.findings import Finding, Vetting
from gameeval_projections.audit.secrecy import redrawn_at
from gameeval_projections.audit.twins import ANY_STATE, Comparison, Play, compare
from gameeval_projections.errors import EnvError
from gameeval_projections.models import Json
from gameeval_projections.paths import generalise

EVERY_SCREEN = 10**9
_TWINS = 3
_EXTRA_TWINS = 4
_MAX_NOVEL_TEXTS = 8
_MAX_FORKED_PATHS = 5
# More than any vetting plays. A run's episodes may be thousands, and are examined from their own traces.
_MAX_LEADS_KEPT = 64


class Hunt:
    """Most paths are played with no screenshots but the first. If their messages differ, or they would add to
    the coverage, they are played again with screenshots: nothing counts until the screens have been seen.

    Raises `EnvError` where it cannot go on.
    """

    def __init__(self, stage: Stage, thorough: bool = True) -> None:
        self.stage = stage
        self.policy = stage.game.policy
        self.worlds = Worlds(stage.game, stage.task)
        self.evidence = Evidence(self.policy)
        self._examiners: deque[Examiner] = deque(maxlen=_MAX_LEADS_KEPT)
        self._others: dict[tuple[str, int | None, str], Finding] = {}
        self._values: dict[str, set[str]] = {}
        self._first_screen: bytes | None = None
        self._drew = False
        self._thorough = thorough
        self._forks_left = _MAX_FORKED_PATHS

    @property
    def is_settled(self) -> bool:
        return self._drew and (
            self.evidence.blames_every_rule if self._thorough else bool(self.evidence.leaks)
        )

    @property
    def opening_suspects(self) -> list[Finding]:
        """Secrets that the opening text held in every world, while no twin showed that to be chance."""
        vetting = self.evidence.vetting()
        found = [
            {(it.path, it.secret): it for it in one.findings(vetting) if it.channel == "start"}
            for one in self._examiners
        ]
        return (
            [it for key, it in found[0].items() if it.secret and all(key in one for one in found)]
            if found
            else []
        )

    async def lead(self, world: World, script: Script, screens: int, find_targets: bool = False) -> Take:
        """Play a world that is no twin, and put it through the other checks."""
        take = await self.stage.play(world, script, screens, find_targets=find_targets)
        _require_opened(take)
        self.evidence.add_play(self._play(take))
        self._examiners.append(examiner := Examiner())
        examiner.add_trace(take.trace)
        for secret in self.policy.secrets:
            self.evidence.independent[secret.path] |= examiner.search.unrelated_fields(secret.path)
        self.evidence.faults += [examiner.fault] if examiner.fault else []
        self._notice(take)
        return take

    async def explore(self, world: World, script: Script, watch: bool = False) -> Take:
        """Play a lead and its twins. More twins follow it as far as anything new that it released."""
        lead = await self.lead(world, script, EVERY_SCREEN if watch else 1)
        searching = bool(self.evidence.uncovered)
        twins = self.worlds.twins(world, 2 if self.worlds.is_barren else _TWINS, searching)
        await self.compare(lead, twins)
        if (step := self._last_novelty(lead)) is not None and not (self.is_settled or self.worlds.is_barren):
            more = [it for it in self.worlds.twins(world, _EXTRA_TWINS + 1, searching) if it not in twins]
            await self.compare(replace(lead, turns=lead.turns[:step]), more)
        if self._forks_left and not self.is_settled:
            # Twins that differ from the start have parted by the time a secret is shown and then drawn anew.
            hosts = [moment.host for moment in lead.moments]
            if (step := redrawn_at(self.policy, hosts, after_reveal=not self.evidence.uncovered)) is not None:
                self._forks_left -= 1
                await self.compare(lead, self.worlds.forks(world, step))
        return lead

    async def compare(self, lead: Take, worlds: Sequence[World]) -> None:
        screens = sum(screen is not None for screen in lead.screens)
        twins = await self._replay(lead, worlds, screens)
        if screens > len(lead.turns):
            for twin in twins:
                await self._judge(lead, twin)
            return
        play, wanted = self._play(lead), {}
        for twin in twins:
            glance = compare(self.policy, play, self._play(twin), trust_unseen=True)
            if glance.parted_at is not None:
                await self._judge(lead, twin)
            elif (step := self.evidence.steps_to_see(glance)) is not None and self._counts(twin, glance):
                wanted[twin.world] = step
            else:
                self.worlds.learn(lead.world, twin.world, matched=True, differed=False, covered_more=False)
        if wanted:
            turns = lead.turns[: max(wanted.values())]
            seen = await self.stage.play(lead.world, following(turns), EVERY_SCREEN)
            self._notice(seen)
            # The rest tells when a secret became public.
            seen.moments += [it._replace(screen=None) for it in lead.moments[len(seen.moments) :]]
            for twin in await self._replay(seen, list(wanted), len(seen.turns) + 1):
                await self._judge(seen, twin)

    def conclude(self) -> Vetting:
        if self.evidence.leaks and not self._drew:
            self.evidence.leaks.clear()
            self.evidence.faults.append(
                "Twins' messages differed, but every screenshot was blank. See that the game draws."
            )
        provisional, others = self.evidence.vetting(), dict(self._others)
        certain = [it.as_leak() for it in self.opening_suspects]
        found = [it for examiner in self._examiners for it in examiner.findings(provisional)]
        for finding in sorted([*certain, *found], key=lambda it: it.severity):
            others.setdefault(field_of(finding), finding)
        blamed = {(it.channel, it.rule) for it in self.evidence.leaks.values()}
        kept = [it for it in others.values() if it.severity == "leak" or (it.channel, it.rule) not in blamed]
        vetting = self.evidence.vetting(kept)
        checks = ["isolation", "provenance", "value-search"] if self._examiners else []
        return vetting.model_copy(update={"checks": [*checks, *vetting.checks]})

    def _play(self, take: Take) -> Play:
        return Play(self.policy, take.moments, take.opening)

    async def _replay(self, lead: Take, worlds: Sequence[World], screens: int) -> list[Take]:
        takes: list[Take] = []
        for first in range(0, len(worlds), _TWINS):
            some = worlds[first : first + _TWINS]
            takes += await _all(
                [self.stage.play(it, following(lead.turns), screens, lead.screens) for it in some]
            )
        for take in takes:
            _require_opened(take)
        return takes

    def _counts(self, twin: Take, comparison: Comparison) -> bool:
        """A date that the manifest rules out is only a means of changing a secret."""
        return bool(comparison.steps) or twin.world.adapt(self.stage.task) is self.stage.task

    async def _judge(self, lead: Take, twin: Take) -> None:
        comparison = compare(self.policy, self._play(lead), self._play(twin))
        new = [it for it in comparison.differences if field_of(it) not in self.evidence.leaks]
        new = new if self._counts(twin, comparison) else []
        if new and not await self._repeat([lead, twin], max(it.step for it in new)):
            raise EnvError(
                "Twins' messages differed, but the game does not repeat itself even with one seed. "
                "`gameeval check` tells what is not on the clock."
            )
        comparison.differences = [_with_history(it, lead) for it in new]
        uncovered = self.evidence.uncovered
        self.evidence.add(comparison)
        self.worlds.learn(
            lead.world,
            twin.world,
            matched=comparison.parted_at != 0,
            differed=bool(comparison.steps),
            covered_more=self.evidence.uncovered != uncovered,
        )
        self._warn_if_faint(lead, twin, comparison)

    async def _repeat(self, takes: list[Take], step: int) -> bool:
        def essence(take: Take) -> Json:
            return take.opening, take.screens[: step + 1], self._play(take).messages[: step + 1]

        again = await _all(
            [self.stage.play(it.world, following(it.turns[:step]), EVERY_SCREEN) for it in takes]
        )
        return list(map(essence, takes)) == list(map(essence, again))

    def _warn_if_faint(self, lead: Take, twin: Take, comparison: Comparison) -> None:
        step, secrets = comparison.parted_at, comparison.hidden_at_parting
        if step is None or secrets in ([], [ANY_STATE]):
            return
        ours, theirs = lead.screens[step], twin.screens[step]
        if ours and theirs and pixels.differ_faintly(ours, theirs):
            finding = Finding(
                severity="warning",
                check="twins",
                channel="observe",
                path="observation.screenshot",
                step=step,
                reason=f"Twins that differ in {', '.join(secrets)} differ on the screen too faintly "
                "for a person to see. A program can read such a mark.",
                secret=secrets[0],
                screen=ours,
            )
            self._add(_with_history(finding, lead))

    def _notice(self, take: Take) -> None:
        for screen in filter(None, take.screens):
            self._first_screen = self._first_screen or screen
            self._drew = self._drew or screen != self._first_screen or not pixels.is_blank(screen)
        step = len(take.turns)
        for name in take.exposed:
            path, reason = f"window[{json.dumps(name)}]", "The page's own window exposes it."
            self._add(Finding(check="isolation", channel="page", path=path, step=step, reason=reason))
        if take.error:
            reason = f"The game failed, so that path ended early. {take.error}"
            self._add(
                Finding(
                    severity="warning", check="twins", channel="game", path="oracle", step=step, reason=reason
                )
            )

    def _add(self, finding: Finding) -> None:
        self._others.setdefault(field_of(finding), finding)

    def _last_novelty(self, lead: Take) -> int | None:
        """The last step at which a field first came, first changed, or held one of its first few texts."""
        last = None
        for step, released in enumerate(self._play(lead).released):
            for location, claim in released.items():
                values = self._values.setdefault(f"{claim.rule}:{generalise(location)}", set())
                if repr(claim.value) not in values and len(values) < (
                    _MAX_NOVEL_TEXTS if isinstance(claim.value, str) else 2
                ):
                    values.add(repr(claim.value))
                    last = step
        return last


def _require_opened(take: Take) -> None:
    if not take.moments:
        raise EnvError(f"{'A twin' if take.world.variation else 'The game'} did not open. {take.error}")


def _with_history(finding: Finding, lead: Take) -> Finding:
    frame = hashlib.sha256(finding.screen).hexdigest()[:24] if finding.screen else None
    taken = lead.trace.stream
    actions = [it.body for it in taken if it.source == "action" and it.step <= finding.step]
    return finding.model_copy(update={"frame": frame, "actions": actions})


async def _all(plays: list[Awaitable[Take]]) -> list[Take]:
    """Lets every one end, and give its tab back, before raising the first error."""
    outcomes = await asyncio.gather(*plays, return_exceptions=True)
    for outcome in outcomes:
        if isinstance(outcome, BaseException):
            raise outcome
    return [outcome for outcome in outcomes if isinstance(outcome, Take)]
