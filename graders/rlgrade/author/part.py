"""`Part`: what an author writes checks with. docs/writing-an-assignment.md is its guide."""

import contextlib
import dataclasses
import functools
import inspect
import sys
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, NamedTuple, TypedDict, TypeVar

from rlgrade.author.differences import central_differences
from rlgrade.author.shipping import ships
from rlgrade.judge.chances import by_chance
from rlgrade.judge.compare import close_relatively
from rlgrade.key.draw import Draw
from rlgrade.spec import tables
from rlgrade.spec.check import Args, Check, Code, Kind, Probe, Trait
from rlgrade.spec.manifest import FILE_NAME
from rlgrade.spec.mount import IMPORT_NAME

if TYPE_CHECKING:
    from typing_extensions import Unpack

TRUTH = "<truth>"  # A case may hold its own truth under this key.
PARTS_OF_A_FILE = "__parts__"
Function = Callable[..., Any]
Cases = TypeVar("Cases", bound=Callable[[Any], Iterable[Args]])
Decorator = Callable[[Cases], Cases]


class AsIf(NamedTuple):
    """A mistake that any code can make: treating an argument as if it were something else."""

    text: str  # Completes "the answers are those you would get if …".
    change: Callable[..., Args]  # Takes arguments of the case, and returns those that differ.


class Options(TypedDict, total=False):
    """What every kind of check takes. docs/assignment-reference.md explains each."""

    topic: str
    weight: float
    hint: str
    tolerance: float
    forbid: Sequence[str]
    may_change: Sequence[str]
    changes: Sequence[str]
    same_types: bool
    call_again: bool
    gated: bool
    leaderboard: str
    doubtful: float
    too_good: float
    traits: Sequence[Trait]
    factors: Mapping[str, Function]
    as_if: Sequence[AsIf]
    error_causes: Sequence[tuple[str, str]]
    stopped_early: Function
    when_to_stop: str
    view: Function
    shrink: Function | Sequence[str]


@dataclass(frozen=True)
class Recipe:
    """A check, with the code that makes its key. Only the check leaves this process."""

    check: Check
    cases: Callable[[Any], Iterable[Args]]
    truth: Function | None
    named_arguments: tuple[str, ...]  # Those that the options mention, which cases must have.
    options: Options
    part: "Part"


class Part:
    """The checks of one file. Options that are given here hold for all of them."""

    def __init__(
        self,
        name: str,
        *,
        draw: type[Draw] = Draw,
        key_context: Callable[[], Any] = contextlib.nullcontext,
        **defaults: "Unpack[Options]",
    ) -> None:
        self.name, self.draw, self.key_context, self.defaults = name, draw, key_context, defaults
        self.recipes: list[Recipe] = []
        self.unapplied: list[Check] = []  # Decorators that have been given no cases yet.
        # A Part that is assigned over must not be lost, or its solutions would be handed out.
        sys._getframe(1).f_globals.setdefault(PARTS_OF_A_FILE, []).append(self)

    def value(
        self,
        name: str,
        claim: str,
        *,
        truth: Function | None = None,
        accept: Function | None = None,
        relative: bool = False,
        probe: Function | None = None,
        **options: "Unpack[Options]",
    ) -> Decorator[Any]:
        """The answer must be the reference's, or the `truth`, or one that `accept` allows."""
        judge = close_relatively if relative else None
        return self._add(
            "value", name, claim, options, probe=probe, judge=judge, truth=truth, accept=accept
        )

    def gradient(
        self,
        name: str,
        claim: str,
        *,
        wrt: str | Sequence[str],
        of: Function | None = None,
        autograd: bool = False,
        probe: Function | None = None,
        **options: "Unpack[Options]",
    ) -> Decorator[Any]:
        """The name returns the gradient `of` a function or, by `autograd`, has the reference's."""
        arguments = (wrt,) if isinstance(wrt, str) else tuple(wrt)
        if bool(of) == autograd:
            raise ValueError(f"{self.name}.{name}: give either of=FUNCTION or autograd=True.")
        if of and not (callable(of) and len(arguments) == 1):
            raise ValueError(f"{self.name}.{name}: of= takes a function, and wrt= one argument.")
        truth = of and functools.partial(central_differences, of, arguments[0])
        return self._add("gradient", name, claim, options, probe=probe, truth=truth, wrt=arguments)

    def random(
        self,
        name: str,
        claim: str,
        *,
        chances: Function,
        probe: Function | None = None,
        **options: "Unpack[Options]",
    ) -> Decorator[Any]:
        """The results must come with these `chances`. The engine supplies `rng`."""
        return self._add(
            "random", name, claim, options, probe=probe, judge=by_chance, truth=chances
        )

    def trace(
        self, name: str, claim: str, *, probe: Function, **options: "Unpack[Options]"
    ) -> Decorator[Any]:
        """Each snapshot that the `probe` yields must be the reference's."""
        return self._add("trace", name, claim, options, probe=probe)

    def check(
        self,
        name: str,
        claim: str,
        *,
        probe: Function | None = None,
        judge: Function | None = None,
        truth: Function | None = None,
        **options: "Unpack[Options]",
    ) -> Decorator[Any]:
        """A check with a probe and a judge of one's own."""
        return self._add("value", name, claim, options, probe=probe, judge=judge, truth=truth)

    def _add(
        self,
        kind: Kind,
        name: str,
        claim: str,
        own_options: Options,
        *,
        probe: Function | None,
        judge: Function | None = None,
        accept: Function | None = None,
        truth: Function | None = None,
        wrt: tuple[str, ...] = (),
    ) -> Decorator[Any]:
        options: Any = {**self.defaults, **own_options}
        try:
            _check_options(name, claim, options)
            how = Probe(
                function=_shipped("probe", probe),
                is_random=kind == "random",
                autograd=() if truth else wrt,
                **_fields_of(Probe, options),
            )
            fields: dict[str, Any] = _fields_of(Check, options) | {"topic": ""}
            fields |= {
                key: _outside_checks(key, fields[key])
                for key in ("view", "shrink")
                if callable(fields.get(key))
            }
            fields |= dict(judge=_shipped("judge", judge), accept=_shipped("accept", accept))
            fields["stopped_early"] = _shipped("stopped_early", options.get("stopped_early"))
            check = Check(f"{self.name}.{name}", claim=claim, kind=kind, probe=how, **fields)
        except ValueError as error:
            raise ValueError(f"{self.name}.{name}: {error}") from None
        named = (*wrt, *own_options.get("may_change", ()), *own_options.get("changes", ()))
        if "shrink" in own_options and not isinstance(check.shrink, Code):
            named += check.shrink

        self.unapplied.append(check)

        def add(cases: Cases) -> Cases:
            self.unapplied = [each for each in self.unapplied if each is not check]
            topic = options.get("topic") or self._free_topic(check, cases)
            named_check = dataclasses.replace(check, topic=topic)
            self.recipes.append(Recipe(named_check, cases, truth, named, options, self))
            return cases

        return add

    def _free_topic(self, check: Check, cases: Function) -> str:
        """Name a check after its kind or, if that is taken, after the function of its cases."""
        taken = [recipe.check.topic for recipe in self.recipes if recipe.check.name == check.name]
        return getattr(cases, "__name__", "") if check.kind in taken else check.kind


def _check_options(name: str, claim: str, options: dict[str, Any]) -> None:
    if not (isinstance(name, str) and name.isidentifier()):
        raise ValueError("a check takes the bare name of a function or a class, in quotes.")
    tables.require_text("the claim", claim)
    tables.require_known("option", options, list(Options.__annotations__))
    tables.require_number("weight", options.get("weight", 1), 0.001, 1000)
    tables.require_number("tolerance", options.get("tolerance", 0), 0, 1)
    for key in ("forbid", "may_change", "changes"):
        tables.require_texts(key, options.get(key, []))
    if "stopped_early" in options or "when_to_stop" in options:
        tables.require_text("when_to_stop", options.get("when_to_stop"))
    if "view" in options and not callable(options["view"]):
        raise ValueError("view= takes a function.")
    if not callable(options.get("shrink")):
        tables.require_texts("shrink", options.get("shrink", []))


def _fields_of(kind: type, options: dict[str, Any]) -> dict[str, Any]:
    """Pick the options that are fields of a Check or a Probe."""
    names = {each.name for each in dataclasses.fields(kind)} & options.keys()
    return {
        key: tuple(options[key]) if isinstance(options[key], list) else options[key]
        for key in names
    }


def _named(role: str, function: Function) -> Code:
    if not (inspect.isfunction(function) and function.__qualname__.isidentifier()):
        raise ValueError(f"{role}= takes no lambda or partial, only a `def` at a file's top level.")
    return Code.of(function)


def _outside_checks(role: str, function: Function) -> Code:
    """Name a function that `diff` runs in the grader's own process."""
    code = _named(role, function)
    if code.module.startswith(f"{IMPORT_NAME}.checks."):
        raise ValueError(
            f"its {role} runs in the grader, which never imports checks/. Define it in views.py,"
            f" beside {FILE_NAME}, and write `from ..views import {code.name}`."
        )
    return code


def _shipped(role: str, function: Function | None) -> Code | None:
    """Name a function that has to run on students' machines."""
    if function is None:
        return None
    code = _named(role, function)
    if not ships(code.module):
        raise ValueError(
            f"its {role} runs on students' machines, and checks/ is never handed out. Define it in"
            f" probes/FILE.py, and write `from ..probes.FILE import {code.name}`."
        )
    return code
