"""The search of one task for twins whose screens match and whose messages differ, and all that it learns."""

import json
import random
from collections import deque
from collections.abc import Sequence

from gameeval._util.concurrency import gather_all
from gameeval.audit.constants import ConstantFields
from gameeval.audit.literals import SourceLiteral
from gameeval.audit.rollouts import EVERY_SCREEN, WorldPlayer, WorldRollout, cannot_judge
from gameeval.audit.source_memory import SourceMemory
from gameeval.audit.worlds import World, audit_seeds
from gameeval.engine.episode import frame_name
from gameeval.engine.rollout import Chooser, in_turn
from gameeval_projections.audit import advice, pixels
from gameeval_projections.audit.claims import ClaimKey, declared_claims
from gameeval_projections.audit.evidence import TwinEvidence, field_of
from gameeval_projections.audit.findings import Finding, Vetting
from gameeval_projections.audit.secrecy import ANY_STATE
from gameeval_projections.audit.twins import TwinComparison
from gameeval_projections.errors import EnvError
from gameeval_projections.models import Json
from gameeval_projections.paths import leaves

# The witnesses that are enough for a verdict, where the search could get no more.
_LEAST = 3
# In steps, for getting evidence that is hard to come by.
_BUDGET = 15_000
_OPENINGS_KEPT = 16
_UNREPEATABLE = "does not repeat itself even with one seed. `gameeval check` tells what is not on the clock."


class TwinSearch:
    """What the searches along each path of one task share. Raises `EnvError` where it cannot go on.

    A `thorough` one goes on after a leak, until every rule is blamed. `earlier` is the audit of the task's
    policy, for a search along an episode's path.
    """

    def __init__(
        self, player: WorldPlayer, thorough: bool = True, earlier: Vetting | None = None, label: str = "audit"
    ) -> None:
        self.player = player
        self.policy = player.game.policy
        self.evidence = TwinEvidence(self.policy, _LEAST, earlier)
        self.rng = random.Random(0)
        self.budget = _BUDGET
        self.memory = SourceMemory(earlier.sources if earlier else {})
        self.literals: dict[tuple[str, str], list[SourceLiteral]] = {}
        # Claims that vary with chance of which no two twins looked alike. Later paths do not try again.
        self.untraceable: set[ClaimKey] = set()
        self.constants = ConstantFields()
        # The first states of some other worlds.
        self.openings: deque[Json] = deque(maxlen=_OPENINGS_KEPT)
        # What was found beside the twins' own leaks, and how the game failed.
        self.others: dict[tuple[str, int | None, str], Finding] = {}
        self.failures: list[str] = []
        self._seeds = audit_seeds(player.game, player.task, label)
        self._thorough = thorough
        self._kinds: set[tuple[ClaimKey, str]] = set()
        self._first_screen: bytes | None = None
        self._drew = False

    @property
    def is_settled(self) -> bool:
        blamed = {rule for _, rule, _ in self.evidence.leaks}
        return bool(blamed) and self._drew and (not self._thorough or blamed >= set(self.policy.screen_rules))

    @property
    def has_idle_claims(self) -> bool:
        """Whether some claim has yet to be sent, or to change."""
        return any(len(self.evidence.values.get(claim, ())) < 2 for claim in declared_claims(self.policy))

    def has_new_kinds(self, rollout: WorldRollout) -> bool:
        """Whether a world was sent a kind of value that no lead which was examined was."""
        return not rollout.projected.all_kinds() <= self._kinds

    def add_lead(self, lead: WorldRollout) -> None:
        self.evidence.add_lead(lead.projected)
        self._kinds |= lead.projected.all_kinds()

    def new_world(self) -> World:
        return World(next(self._seeds))

    async def lead(
        self, world: World, choose: Chooser, screens: int = 0, find_elements: bool = False
    ) -> WorldRollout:
        """Play a world that is no twin."""
        lead = await self.player.play(world, choose, screens, is_lead=True, find_elements=find_elements)
        self.notice(lead, "The game")
        states = {id(moment.host.state): moment.host.state for moment in lead.moments}
        for state in states.values() if self.policy.screen_rules else ():
            self.constants.see(state)
        return lead

    async def take_screens(self, lead: WorldRollout) -> None:
        """Play a lead again, to give it the screenshots that it lacks."""
        if None in lead.screens:
            again = await self.player.play(lead.world, in_turn(lead.turns), EVERY_SCREEN)
            self.notice(again, "The game")
            if again.projected.sent != lead.projected.sent:
                raise EnvError(f"The game {_UNREPEATABLE}")
            lead.take_screens(again)

    def notice(self, rollout: WorldRollout, name: str) -> None:
        """Take note of a world that the game itself could deal."""
        if not rollout.moments:
            raise EnvError(f"{name} did not open. {rollout.error}")
        for screen in filter(None, rollout.screens):
            self._first_screen = self._first_screen or screen
            self._drew = self._drew or screen != self._first_screen or not pixels.is_blank(screen)
        step = len(rollout.turns)
        for exposed in rollout.exposed or []:
            path, reason = f"window[{json.dumps(exposed)}]", "The page's own window exposes it."
            self._add(Finding(check="isolation", channel="page", path=path, step=step, reason=reason))
        if rollout.error and not self.failures:
            self.failures.append(
                f"The game failed at step {step}, so nothing later was checked. {rollout.error}"
            )

    def notice_fresh(self, rollout: WorldRollout) -> None:
        self.openings.append(rollout.moments[0].host.state)
        for moment in (rollout.moments[0], rollout.moments[-1]) if self.policy.screen_rules else ():
            self.constants.see(moment.host.state)

    def notice_write(self, lead: WorldRollout, twin: WorldRollout, secrets: set[str]) -> None:
        """Note whether the game heeded what was written: whether it went on to do anything else."""
        if secrets <= self.evidence.heeded:
            return
        for ours, theirs in zip(lead.moments, twin.moments, strict=False):
            has_parted = None not in (ours.screen, theirs.screen) and ours.screen != theirs.screen
            states = [_other_state(twin, moment.host.state) for moment in (ours, theirs)]
            if has_parted or states[0] != states[1]:
                self.evidence.heeded |= secrets
                return

    async def add_pair(self, pair: TwinComparison, first: WorldRollout, second: WorldRollout) -> None:
        """Add a pair to the evidence. Before it is blamed for anything, both worlds must repeat exactly."""
        new = [finding for finding in pair.differences if field_of(finding) not in self.evidence.leaks]
        if unrepeatable := next((world for world in (first, second) if world.unrepeatable), None):
            if new:
                raise EnvError(cannot_judge(unrepeatable))
            return
        if new and not await self.repeats([first, second], max(finding.step for finding in new)):
            raise EnvError(f"Twins' messages differed, but the game {_UNREPEATABLE}")
        pair.differences = [_with_history(finding, first) for finding in new]
        self.evidence.add_pair(pair)
        self._notice_faint_parting(pair, first)

    async def repeats(self, rollouts: Sequence[WorldRollout], step: int) -> bool:
        def essence(rollout: WorldRollout) -> Json:
            return rollout.projected.opening, rollout.screens[: step + 1], rollout.projected.sent[: step + 1]

        play = self.player.play
        again = (play(first.world, in_turn(first.turns[:step]), EVERY_SCREEN) for first in rollouts)
        return list(map(essence, rollouts)) == list(map(essence, await gather_all(*again)))

    def discount_blank_screens(self) -> None:
        """Screens that are all blank are alike for no good reason, so nothing is blamed on their word."""
        if self.evidence.leaks and not self._drew:
            self.evidence.leaks.clear()
            fault = "Twins' messages differed, but every screenshot was blank. See that the game draws."
            self.evidence.faults.append(fault)

    def _notice_faint_parting(self, pair: TwinComparison, lead: WorldRollout) -> None:
        """Twins that part too faintly for a person vouch for nothing, and warn of a secret in the pixels."""
        if (step := pair.parted_at) is None or not (pair.first.is_live(step) and pair.second.is_live(step)):
            return
        first, second = pair.first, pair.second
        claims = [c for c in first.claims | second.claims if first.value(c, step) != second.value(c, step)]
        secrets = [secret for secret in pair.hidden_at_parting if secret != ANY_STATE]
        ours, theirs = first.moments[step].screen, second.moments[step].screen
        if not ((claims or secrets) and ours and theirs and pixels.differ_faintly(ours, theirs)):
            return
        for claim in claims:
            self.evidence.doubts.setdefault(claim, advice.faint(step))
        if secrets:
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

    def _add(self, finding: Finding) -> None:
        self.others.setdefault(field_of(finding), finding)


def _other_state(twin: WorldRollout, state: Json) -> Json:
    """A state without the places that were written in a twin."""
    assert twin.world.write
    written = {location for location, _ in twin.world.write.changes}
    return [leaf for leaf in leaves(state) if leaf[0] not in written]


def _with_history(finding: Finding, lead: WorldRollout) -> Finding:
    frame = frame_name(finding.screen) if finding.screen else None
    taken = lead.trace.stream
    actions = [line.body for line in taken if line.source == "action" and line.step <= finding.step]
    return finding.model_copy(update={"frame": frame, "actions": actions})
