"""How a tree was made, in words."""

from collections.abc import Mapping

from purtree.base.phrases import amount, shown
from purtree.core.tree.record import OUR_STEPS, Step


def _value(value: object, say: Mapping[str, str]) -> str:
    if isinstance(value, tuple):
        return say["list comma"].join(_value(item, say) for item in value)
    return amount(value, 4) if isinstance(value, float) else shown(value)


def settings_text(step: Step, say: Mapping[str, str]) -> str:
    """A sentence for each setting that has a name in words."""
    sentences = []
    is_scored = ("score", True) in step.settings
    for name, value in step.settings[is_scored:]:  # A score replaces the criterion, which is first.
        key = f"setting {name} {value}" if f"setting {name} {value}" in say else f"setting {name}"
        is_idle = name == "min_samples_leaf" and isinstance(value, float) and value < 1
        if key in say and value is not None and not is_idle:
            named = name in ("criterion", "cost", "priors") and say.get(f"value {value}")
            sentences.append(say[key].format(named or _value(value, say)))
    return say["space"].join(sentences)


def step_text(step: Step, say: Mapping[str, str]) -> str:
    if step.name not in OUR_STEPS:
        return say["own step"].format(shown(step.name.removeprefix("own ")))
    return say["space"].join([say[f"step {step.name}"], settings_text(step, say)]).strip()
