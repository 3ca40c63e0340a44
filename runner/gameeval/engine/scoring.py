"""Scores an episode from the hidden state, at every tick: a game may restart itself within a step."""

from gameeval_games.manifest import Task
from gameeval_projections.conditions import ConditionError, expression
from gameeval_projections.host import Status
from gameeval_projections.models import Json


class Scorer:
    """The status, progress and score of one episode. Once `status` is set, nothing later counts."""

    def __init__(self, task: Task) -> None:
        self.status: Status | None = None
        self.fault: ConditionError | None = None
        self.state: Json = None
        self.tick = 0
        self.progress = 0.0
        self._task = task
        self._seen = False
        self._score: float | None = None
        sources = [task.success, task.failure, task.score, task.progress and task.progress.value]
        self._uses_tick = any(expression(source).uses_tick for source in sources if source)

    @property
    def is_over(self) -> bool:
        return self.status is not None or self.fault is not None

    @property
    def score(self) -> float:
        """The value of the task's `score`. With none, it is 1 for a success."""
        return float(self.status == "success") if self._score is None else self._score

    def see(self, state: Json, tick: int) -> None:
        if self.is_over:
            return
        changed = not self._seen or state is not self.state
        self._seen, self.state, self.tick = True, state, tick
        try:
            if changed or self._uses_tick:
                self._judge(state, tick)
        except ConditionError as error:
            self.fault = ConditionError(f"The task's condition {error}.")
        if not self.is_over and self._task.max_ticks is not None and tick >= self._task.max_ticks:
            self.status = "truncated"

    def _judge(self, state: Json, tick: int) -> None:
        task = self._task
        if task.score:
            self._score = expression(task.score).number(state, tick)
        if task.progress:
            value = expression(task.progress.value).number(state, tick)
            share = (value - task.progress.start) / (task.progress.to - task.progress.start)
            self.progress = max(self.progress, min(share, 1.0))
        if expression(task.success).holds(state, tick):
            self.status, self.progress = "success", 1.0
        elif task.failure and expression(task.failure).holds(state, tick):
            self.status = "failure"
