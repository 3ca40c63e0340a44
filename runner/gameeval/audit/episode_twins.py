"""Judges one episode on the values that it really sent, by playing its own actions in twins."""

import json
from collections.abc import Callable

from gameeval.audit.path_search import Effort, PathSearch
from gameeval.audit.probes import probe_constants
from gameeval.audit.rollouts import EVERY_SCREEN, WorldPlayer, WorldRollout
from gameeval.audit.twin_search import TwinSearch
from gameeval.audit.worlds import World
from gameeval.browser.chromium import Chromium
from gameeval.engine.action_log import ActionLog
from gameeval.engine.plan import EpisodePlan, opening_claims
from gameeval.engine.rejudging import JUDGING_TRIES, as_doubt, may_pass
from gameeval.engine.rollout import in_turn
from gameeval_projections.actions import ActionSpace
from gameeval_projections.audit.claims import ClaimKey, Sent, sent_by_claim
from gameeval_projections.audit.findings import Vetting
from gameeval_projections.audit.needs import Basis, Need, Support
from gameeval_projections.errors import EnvError
from gameeval_projections.models import Json
from gameeval_projections.trace import StepRecord, StreamRecord, TraceRecord

_EFFORT = Effort(of_each_source=4, to_the_end=4, tries=12)
# For a secret that is sent once revealed, where the policy's audit has tested its reveal.
_LIGHT_EFFORT = Effort(of_each_source=1, to_the_end=1, tries=3)


class EpisodeTwins:
    """A `Recorder` that keeps an episode's actions and what it sent, and then plays its twins."""

    def __init__(
        self, chromium: Chromium, plan: EpisodePlan, on_play: Callable[[], None] = lambda: None
    ) -> None:
        self._chromium, self._plan, self._on_play = chromium, plan, on_play
        self._rules = plan.game.policy.screen_rules
        self._actions = ActionLog()
        self._sent: list[dict[ClaimKey, Sent]] = []
        self._start: dict[str, Json] = {}

    def add(self, record: TraceRecord) -> None:
        if isinstance(record, StepRecord):
            self._actions.add(record)
            if self._rules or not record.step:
                self._sent.append(
                    sent_by_claim(field for field in record.released if field.rule in self._rules)
                )
        elif isinstance(record, StreamRecord) and record.source == "gate" and not self._start:
            self._start = record.body

    def add_frame(self, name: str, png: bytes) -> None:
        pass

    async def exposed_in_replay(self, space: ActionSpace) -> list[str]:
        return await self._actions.exposed_in_replay(self._chromium, self._plan, space)

    async def play(self) -> Vetting | None:
        """What the twins showed. None if the episode needed none, or its policy is known to leak."""
        plan, vetting = self._plan, self._plan.vetting
        if not self._sent or vetting is None or vetting.verdict == "leak":
            return None
        # Silence can tell too, so a rule that the audit never saw at work is tested even if it sent nothing.
        if not (any(self._sent) or opening_claims(plan.task) or vetting.untested_rules):
            return None
        player = WorldPlayer(
            self._chromium, plan.game, plan.task, len(self._sent) + 1, self._on_play, plan.display
        )
        if plan.display and self._rules:
            # What the policy's audit saw on the whole screen may be lost in a smaller or grey picture.
            claims = [claim.model_copy(update={"supported_kinds": []}) for claim in vetting.claims]
            vetting = vetting.model_copy(update={"claims": claims})
        search = await self._finished_search(player, vetting)
        search.discount_blank_screens()
        evidence = search.evidence
        own = evidence.vetting([], evidence.claims())
        claims = [claim.model_copy(update={"supported_kinds": []}) for claim in own.claims]
        return own.model_copy(update={"claims": claims, "unused_rules": []})

    async def _finished_search(self, player: WorldPlayer, vetting: Vetting) -> TwinSearch:
        """A search that has ended. It starts over if the browser fails, unless it has found a leak."""
        for tries in range(1, JUDGING_TRIES + 1):
            search = TwinSearch(player, thorough=False, earlier=vetting, label=self._plan.seeds.hidden)
            try:
                if not self._take_known_opening(search):
                    await self._search(search)
            except EnvError as error:
                if may_pass(error) and tries < JUDGING_TRIES and not search.evidence.leaks:
                    continue
                search.evidence.faults.append(as_doubt(error))
            break
        return search

    def _take_known_opening(self, search: TwinSearch) -> bool:
        """Whether all that was sent is an opening message that the policy's audit saw in every world."""
        names = opening_claims(self._plan.task)
        needs = [
            Need(ClaimKey(None, name), Basis.INDEPENDENT, json.dumps(self._start[name])) for name in names
        ]
        if self._rules or not all(map(search.evidence.was_met, needs)):
            return False
        search.evidence.supports |= {need: Support([0]) for need in needs}
        return True

    async def _search(self, search: TwinSearch) -> None:
        plan, evidence = self._plan, search.evidence
        space = plan.game.action_space(plan.task, tuple(self._start["viewport"]))
        turns = self._actions.turns(space) if self._rules else []
        lead = await search.lead(World(plan.seeds), in_turn(turns), EVERY_SCREEN)
        self._require_repeat(lead)
        revealed = [Need(claim, Basis.REVEALED) for claim in lead.projected.claims]
        is_light = bool(revealed) and all(map(evidence.was_met, revealed))
        await PathSearch(search, lead, _LIGHT_EFFORT if is_light else _EFFORT).run()
        changing = lead.projected.changes()
        due = (need for need, support in evidence.supports.items() if support.steps and need.is_by_twins)
        new = {need.claim for need in due if not evidence.was_met(need) and changing.get(need.claim)}
        if new and not evidence.leaks and not plan.game.policy.hides_nothing:
            await probe_constants(search, lead, new)

    def _require_repeat(self, lead: WorldRollout) -> None:
        """Raise `EnvError` unless playing the episode again sent what it did."""
        sent = [
            {key: value for key, value in step.items() if key.rule is not None}
            for step in lead.projected.sent
        ]
        is_same_opening = all(
            lead.projected.opening[name] == self._start[name] for name in lead.projected.opening
        )
        if sent != self._sent or not is_same_opening:
            raise EnvError(
                "The episode sent other values when it was played again, so twins cannot judge it. "
                "`gameeval check` tells what is not on the clock."
            )
