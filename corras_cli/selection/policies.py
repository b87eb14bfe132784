"""The simpler ways to use a selector, which `evaluate` may advise in place of its schedule."""

from dataclasses import replace

from corras_cli.core.decide.policy import PolicyName
from corras_cli.core.decide.simulation import Schedules
from corras_cli.errors import SettingError
from corras_cli.selection.selector import Selector


def following(selector: Selector, policy: str, cores: int = 1) -> Selector:
    """Return a selector whose schedules follow the policy, for use on this many cores."""
    if policy not in list(PolicyName):
        raise SettingError("policy", f"must be one of {', '.join(PolicyName)}, not {policy!r}.")
    if policy == PolicyName.fixed:
        return selector.without_features()
    if policy == PolicyName.schedule:
        return selector
    if cores > 1:
        raise SettingError("policy", "top-pick runs one solver. Leave out --cores.")
    picking = replace(selector.policy, top_pick_only=True, early=Schedules.empty())
    return replace(selector, policy=picking)
