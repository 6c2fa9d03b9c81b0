"""An autograder for numerical assignments. docs/writing-an-assignment.md explains these names."""

import importlib
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rlgrade.author.part import TRUTH as TRUTH
    from rlgrade.author.part import AsIf as AsIf
    from rlgrade.author.part import Part as Part
    from rlgrade.author.reference import ref as ref
    from rlgrade.diff.mismatch import Mismatch as Mismatch
    from rlgrade.judge.compare import agree as agree
    from rlgrade.key.draw import Draw as Draw
    from rlgrade.key.opening import stored as stored
    from rlgrade.probe.pulse import pulse as pulse
    from rlgrade.probe.sampling import Events as Events
    from rlgrade.spec.answers import Label as Label
    from rlgrade.spec.answers import Labelled as Labelled
    from rlgrade.spec.answers import number as number
    from rlgrade.spec.answers import plain as plain
    from rlgrade.spec.answers import wrong_form as wrong_form
    from rlgrade.spec.check import Args as Args
    from rlgrade.spec.check import Ask as Ask
    from rlgrade.spec.check import Case as Case
    from rlgrade.spec.check import Trait as Trait
    from rlgrade.spec.failure import Breach as Breach
    from rlgrade.spec.failure import Failure as Failure
    from rlgrade.spec.mount import use as use

# Each is imported when it is first used, since `check` needs few of them and a handout lacks some.
_HOMES = {
    "author.part": ["TRUTH", "AsIf", "Part"],
    "author.reference": ["ref"],
    "diff.mismatch": ["Mismatch"],
    "judge.compare": ["agree"],
    "key.draw": ["Draw"],
    "key.opening": ["stored"],
    "probe.pulse": ["pulse"],
    "probe.sampling": ["Events"],
    "spec.answers": ["Label", "Labelled", "number", "plain", "wrong_form"],
    "spec.check": ["Args", "Ask", "Case", "Trait"],
    "spec.failure": ["Breach", "Failure"],
    "spec.mount": ["use"],
}


def __getattr__(name: str) -> Any:
    for module, names in _HOMES.items():
        if name in names:
            return getattr(importlib.import_module(f"rlgrade.{module}"), name)
    raise AttributeError(f"module 'rlgrade' has no attribute {name!r}")
