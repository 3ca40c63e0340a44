"""The reward that an environment in Gymnasium's style pays for a step."""

from gameeval_projections.messages import AgentOutcome, AgentStep
from gameeval_projections.policy import Policy


def step_reward(policy: Policy, step: AgentStep, outcome: AgentOutcome | None) -> float:
    """The released reward if the policy has one, and otherwise the outcome's, at the end."""
    if any(rule.channel == "reward" for rule in policy.release):
        return float(step.reward or 0)
    return outcome.reward if outcome else 0.0
