"""Plays a lead world and its twins along one path after another, and gathers what they show."""

import json
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

from gameeval._util.concurrency import gather_all
from gameeval.audit.rollouts import WorldPlayer, WorldRollout
from gameeval.audit.worlds import World, WorldFactory
from gameeval.engine.episode import frame_name
from gameeval.engine.rollout import Chooser, in_turn
from gameeval_projections.audit import pixels
from gameeval_projections.audit.auditor import EpisodeAuditor
from gameeval_projections.audit.evidence import TwinEvidence, field_of
from gameeval_projections.audit.findings import Finding, Vetting
from gameeval_projections.audit.message_checks import MESSAGE_CHECKS
from gameeval_projections.audit.secrecy import redrawn_at
from gameeval_projections.audit.twins import ANY_STATE, ProjectedWorld, TwinComparison, compare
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


class TwinSearch:
    """The search of one task for twins whose screens match and whose messages differ.

    Most paths are played with no screenshots but the first. If their messages differ, or they would add to
    the coverage, they are played again with screenshots: nothing counts until the screens have been seen.

    Raises `EnvError` where it cannot go on.
    """

    def __init__(self, player: WorldPlayer, thorough: bool = True) -> None:
        self.player = player
        self.policy = player.game.policy
        self.worlds = WorldFactory(player.game, player.task)
        self.evidence = TwinEvidence(self.policy)
        self._auditors: deque[EpisodeAuditor] = deque(maxlen=_MAX_LEADS_KEPT)
        self._others: dict[tuple[str, int | None, str], Finding] = {}
        self._values: dict[str, set[str]] = {}
        self._first_screen: bytes | None = None
        self._drew = False
        self._thorough = thorough
        self._forks_left = _MAX_FORKED_PATHS

    @property
    def is_settled(self) -> bool:
        has_enough = self.evidence.blames_every_rule if self._thorough else bool(self.evidence.leaks)
        return self._drew and has_enough

    @property
    def opening_suspects(self) -> list[Finding]:
        """Secrets that the opening text held in every world, while no twin showed that to be chance."""
        vetting = self.evidence.vetting()
        suspects: list[dict[tuple[str, str], Finding]] = []
        for auditor in self._auditors:
            at_start = (finding for finding in auditor.findings(vetting) if finding.channel == "start")
            suspects.append({(found.path, found.secret): found for found in at_start if found.secret})
        first = suspects[0] if suspects else {}
        return [finding for key, finding in first.items() if all(key in world for world in suspects)]

    async def lead(
        self, world: World, choose: Chooser, screens: int, find_elements: bool = False
    ) -> WorldRollout:
        """Play a world that is no twin, and put it through the other checks."""
        rollout = await self.player.play(world, choose, screens, find_elements=find_elements)
        _require_opened(rollout)
        self.evidence.add_world(self._projected(rollout))
        self._auditors.append(auditor := EpisodeAuditor())
        auditor.add_trace(rollout.trace)
        for secret in self.policy.secrets:
            self.evidence.independent[secret.path] |= auditor.independent_fields(secret.path)
        self.evidence.faults += [auditor.fault] if auditor.fault else []
        self._notice(rollout)
        return rollout

    async def explore(self, world: World, choose: Chooser, watch: bool = False) -> WorldRollout:
        """Play a lead and its twins. More twins follow it as far as anything new that it released."""
        lead = await self.lead(world, choose, EVERY_SCREEN if watch else 1)
        searching = bool(self.evidence.uncovered)
        twins = self.worlds.twins(world, 2 if self.worlds.all_failed else _TWINS, searching)
        await self.compare(lead, twins)
        if (step := self._last_novelty(lead)) is not None and not (self.is_settled or self.worlds.all_failed):
            more = self.worlds.twins(world, _EXTRA_TWINS + 1, searching)
            more = [twin for twin in more if twin not in twins]
            await self.compare(replace(lead, turns=lead.turns[:step]), more)
        if self._forks_left and not self.is_settled:
            # Twins that differ from the start have parted by the time a secret is shown and then drawn anew.
            hosts = [moment.host for moment in lead.moments]
            if (step := redrawn_at(self.policy, hosts, after_reveal=not self.evidence.uncovered)) is not None:
                self._forks_left -= 1
                await self.compare(lead, self.worlds.forks(world, step))
        return lead

    async def compare(self, lead: WorldRollout, worlds: Sequence[World]) -> None:
        screens = sum(screen is not None for screen in lead.screens)
        twins = await self._replay(lead, worlds, screens)
        if screens > len(lead.turns):
            for twin in twins:
                await self._judge(lead, twin)
            return
        projected, wanted = self._projected(lead), {}
        for twin in twins:
            glance = compare(self.policy, projected, self._projected(twin), trust_unseen=True)
            if glance.parted_at is not None:
                await self._judge(lead, twin)
            elif (step := self.evidence.steps_to_see(glance)) is not None and self._counts(twin, glance):
                wanted[twin.world] = step
            else:
                self.worlds.learn(lead.world, twin.world, matched=True, differed=False, covered_more=False)
        if wanted:
            turns = lead.turns[: max(wanted.values())]
            seen = await self.player.play(lead.world, in_turn(turns), EVERY_SCREEN)
            self._notice(seen)
            # The rest tells when a secret became public.
            seen.moments += [moment._replace(screen=None) for moment in lead.moments[len(seen.moments) :]]
            for twin in await self._replay(seen, list(wanted), len(seen.turns) + 1):
                await self._judge(seen, twin)

    def conclude(self) -> Vetting:
        if self.evidence.leaks and not self._drew:
            self.evidence.leaks.clear()
            self.evidence.faults.append(
                "Twins' messages differed, but every screenshot was blank. See that the game draws."
            )
        provisional, others = self.evidence.vetting(), dict(self._others)
        certain = [finding.as_leak() for finding in self.opening_suspects]
        found = [finding for auditor in self._auditors for finding in auditor.findings(provisional)]
        for finding in sorted([*certain, *found], key=lambda finding: finding.severity):
            others.setdefault(field_of(finding), finding)
        blamed = {(finding.channel, finding.rule) for finding in self.evidence.leaks.values()}
        kept = [
            finding
            for finding in others.values()
            if finding.severity == "leak" or (finding.channel, finding.rule) not in blamed
        ]
        vetting = self.evidence.vetting(kept)
        checks = ["isolation", *(check.name for check in MESSAGE_CHECKS)] if self._auditors else []
        return vetting.model_copy(update={"checks": [*checks, *vetting.checks]})

    def _projected(self, rollout: WorldRollout) -> ProjectedWorld:
        return ProjectedWorld(self.policy, rollout.moments, rollout.opening)

    async def _replay(self, lead: WorldRollout, worlds: Sequence[World], screens: int) -> list[WorldRollout]:
        rollouts: list[WorldRollout] = []
        for first in range(0, len(worlds), _TWINS):
            some = worlds[first : first + _TWINS]
            playing = [self.player.play(twin, in_turn(lead.turns), screens, lead.screens) for twin in some]
            rollouts += await gather_all(*playing)
        for rollout in rollouts:
            _require_opened(rollout)
        return rollouts

    def _counts(self, twin: WorldRollout, comparison: TwinComparison) -> bool:
        """Whether a twin's differences count. A date that the manifest rules out may only change a secret."""
        return bool(comparison.steps) or twin.world.adapt(self.player.task) is self.player.task

    async def _judge(self, lead: WorldRollout, twin: WorldRollout) -> None:
        comparison = compare(self.policy, self._projected(lead), self._projected(twin))
        new = [finding for finding in comparison.differences if field_of(finding) not in self.evidence.leaks]
        new = new if self._counts(twin, comparison) else []
        if new and not await self._repeat([lead, twin], max(finding.step for finding in new)):
            raise EnvError(
                "Twins' messages differed, but the game does not repeat itself even with one seed. "
                "`gameeval check` tells what is not on the clock."
            )
        comparison.differences = [_with_history(finding, lead) for finding in new]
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

    async def _repeat(self, rollouts: list[WorldRollout], step: int) -> bool:
        def essence(rollout: WorldRollout) -> Json:
            return rollout.opening, rollout.screens[: step + 1], self._projected(rollout).messages[: step + 1]

        play = self.player.play
        again = (play(first.world, in_turn(first.turns[:step]), EVERY_SCREEN) for first in rollouts)
        return list(map(essence, rollouts)) == list(map(essence, await gather_all(*again)))

    def _warn_if_faint(self, lead: WorldRollout, twin: WorldRollout, comparison: TwinComparison) -> None:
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

    def _notice(self, rollout: WorldRollout) -> None:
        for screen in filter(None, rollout.screens):
            self._first_screen = self._first_screen or screen
            self._drew = self._drew or screen != self._first_screen or not pixels.is_blank(screen)
        step = len(rollout.turns)
        for name in rollout.exposed or []:
            path, reason = f"window[{json.dumps(name)}]", "The page's own window exposes it."
            self._add(Finding(check="isolation", channel="page", path=path, step=step, reason=reason))
        if rollout.error:
            reason = f"The game failed, so that path ended early. {rollout.error}"
            finding = Finding(check="twins", channel="game", path="oracle", step=step, reason=reason)
            self._add(finding.model_copy(update={"severity": "warning"}))

    def _add(self, finding: Finding) -> None:
        self._others.setdefault(field_of(finding), finding)

    def _last_novelty(self, lead: WorldRollout) -> int | None:
        """The last step at which a field first came, first changed, or held one of its first few texts."""
        last = None
        for step, released in enumerate(self._projected(lead).released):
            for location, claim in released.items():
                values = self._values.setdefault(f"{claim.rule}:{generalise(location)}", set())
                most = _MAX_NOVEL_TEXTS if isinstance(claim.value, str) else 2
                if repr(claim.value) not in values and len(values) < most:
                    values.add(repr(claim.value))
                    last = step
        return last


def _require_opened(rollout: WorldRollout) -> None:
    if not rollout.moments:
        raise EnvError(f"{'A twin' if rollout.world.variation else 'The game'} did not open. {rollout.error}")


def _with_history(finding: Finding, lead: WorldRollout) -> Finding:
    frame = frame_name(finding.screen) if finding.screen else None
    taken = lead.trace.stream
    actions = [line.body for line in taken if line.source == "action" and line.step <= finding.step]
    return finding.model_copy(update={"frame": frame, "actions": actions})
