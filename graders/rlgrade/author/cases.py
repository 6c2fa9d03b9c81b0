"""Drawing a check's cases, and answering them with the reference."""

import copy
import dataclasses
import functools
import hashlib
import inspect
import math
import random
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from rlgrade.author import slips
from rlgrade.author.automatic import automatic_factors, automatic_traits
from rlgrade.author.packing import packed
from rlgrade.author.part import TRUTH, Recipe
from rlgrade.author.reference import reference_folder
from rlgrade.common.errors import AuthorError
from rlgrade.common.text import listing, suggestion
from rlgrade.judge.compare import BY_TOLERANCE, agree, close, close_to_either, largest
from rlgrade.judge.frequencies import Event
from rlgrade.judge.verdict import judge_of, verdict
from rlgrade.probe import forbid
from rlgrade.probe.unchanged import ChangedArgument
from rlgrade.result.describe import describe
from rlgrade.spec.answers import Labelled, Opaque, plain
from rlgrade.spec.arguments import call_with, lacking
from rlgrade.spec.check import Answer, Args, Case, Check, Draws, Trait, short
from rlgrade.spec.failure import Failure
from rlgrade.spec.manifest import Manifest

MAX_CASES = 2000  # Of one check. More than this is taken for a loop that never ends.
TELLING = 10  # Times the tolerance. Some answer of a check must be at least this large.
REPEATED_CASES = 3  # The smallest are answered twice, to see that the reference repeats itself.


def make_cases(recipe: Recipe, manifest: Manifest, seed: str) -> list[Case]:
    """Draw a check's cases, smallest first. The visible ones have no seed."""
    check, cases = recipe.check, []
    tolerance = recipe.options.get("tolerance", manifest.tolerance)
    draw = recipe.part.draw(_generator("shapes", check.id), _generator(seed, check.id), tolerance)
    _check_reference(check, manifest)
    _seed_global_generators(seed, check.id)
    with (
        recipe.part.key_context(),
        slips.reporting(f"{check.id}: making its cases failed", manifest),
    ):
        for args in recipe.cases(draw):
            if not isinstance(args, dict):
                raise AuthorError(
                    f"{check.id}: a case must be a dict of arguments, not {args!r:.80}."
                )
            if check.probe.is_random and not isinstance(args.get("rng"), Draws):
                args = args | {"rng": draw.draws()}
            cases.append(make_case(recipe, manifest, args))
            if len(cases) > MAX_CASES:
                raise AuthorError(f"{check.id}: it has more than {MAX_CASES:,} cases.")
    if not cases:
        raise AuthorError(
            f"{check.id}: it has no cases. Its function must yield dicts of arguments."
        )
    cases.sort(key=lambda case: len(case.blob))
    if not seed:
        _require_telling_answers(check, cases)
        with recipe.part.key_context():
            _try_again(check, manifest, cases)
    return cases


def _require_telling_answers(check: Check, cases: list[Case]) -> None:
    """Refuse a check that code which does nothing would pass."""
    if all(case.answer == {"": None} for case in cases):
        raise AuthorError(
            f"{check.id}: the reference returns None in every case, so `pass` would get full marks."
            " Is a `return` missing? If it works in place, add changes=[ARGUMENT]."
        )
    most = max(largest(case.answer) for case in cases)
    if 0 < most < TELLING * cases[0].tolerance and judge_of(check) is close and not check.accept:
        raise AuthorError(
            f"{check.id}: no answer is larger than {most:.3g}, and an error of"
            f" {cases[0].tolerance:g} is allowed, so wrong code would pass. Add relative=True, or a"
            " smaller tolerance=."
        )


def _try_again(check: Check, manifest: Manifest, cases: list[Case]) -> None:
    """Find the slips that comparing the reference with its own stored answers cannot show."""
    folder = reference_folder(manifest)

    def ask(case: Case, /, **changes: Any) -> Answer:
        return folder.ask(check.probe, check.name, case.blob, changes)[0]

    for case in cases if check.probe.is_random else cases[:REPEATED_CASES]:
        # Without the draws that it would match, a random function takes the whole frequency test.
        judged = dataclasses.replace(case, answer={"draws": []}) if check.probe.is_random else case
        if isinstance(failure := verdict(check, judged, functools.partial(ask, case)), Failure):
            why = "" if check.probe.is_random else ", by giving two different answers to one case"
            raise _fails_its_own_check(check, case, failure, why)


def _fails_its_own_check(check: Check, case: Case, failure: Failure, why: str = "") -> AuthorError:
    details = describe(check, case, None, failure)
    return AuthorError(f"{check.id}: the reference fails its own check{why}.\n\n{details}")


def make_case(recipe: Recipe, manifest: Manifest, drawn: Args) -> Case:
    """Answer one case. Raise AuthorError unless the reference passes it."""
    check, folder = recipe.check, reference_folder(manifest)
    solution = folder.load(check.name)
    args = _arguments(recipe, solution, {key: drawn[key] for key in drawn if key != TRUTH})
    blob = packed(args, folder.files)
    truth = drawn.get(TRUTH)
    if recipe.truth:
        role = "its chances" if check.probe.is_random else "its truth"
        with slips.reporting(f"{check.id}: working out {role} failed", manifest):
            truth = call_with(recipe.truth, copy.deepcopy(args))
    answer = _reference_answer(check, manifest, solution, blob)
    tolerance = recipe.options.get("tolerance", manifest.tolerance)
    case = Case(
        blob=blob,
        answer=answer,
        truth=_stored_truth(check, truth, answer, tolerance),
        tolerance=tolerance,
        traits=tuple(_traits(recipe, args)),
        factors=_factors(recipe, args),
    )

    def ask(**changes: Any) -> Answer:
        return folder.ask(check.probe, check.name, blob, changes)[0] if changes else answer

    if isinstance(failure := verdict(check, case, ask), Failure):
        raise _fails_its_own_check(check, case, failure)
    return case


def _generator(*words: str) -> np.random.Generator:
    """Seed from a hash, since a Generator gives its own seed away."""
    return np.random.default_rng(list(hashlib.sha256("\0".join(words).encode()).digest()))


def _seed_global_generators(*words: str) -> None:
    """Cases that come from `random`, `np.random` or torch must be the same on every machine too."""
    seed = int(_generator("global", *words).integers(2**32))
    random.seed(seed)
    np.random.seed(seed)
    if "torch" in sys.modules:
        sys.modules["torch"].default_generator.manual_seed(seed)


def _check_reference(check: Check, manifest: Manifest) -> None:
    try:
        reference_folder(manifest).load(check.name)
    except Failure as failure:
        why = f"{failure.error or failure.message}\n{failure.trace}".strip()
        raise AuthorError(f"reference/{check.part}.py does not import: {why}") from None
    for name in check.probe.forbid:
        try:
            forbid.resolve(name)
        except (ImportError, AttributeError, ValueError):
            raise AuthorError(
                f"{check.id}: it forbids {name!r}, but there is no such thing. Write a full name,"
                ' such as "sorted", "list.sort", "numpy.linalg.solve" or "PART.NAME".'
            ) from None


def _arguments(recipe: Recipe, solution: Any, args: Args) -> Args:
    """See that the arguments fit what they are passed to, and put them in the solution's order."""
    check = recipe.check
    function = check.probe.function.load() if check.probe.function else solution
    parameters = list(_signature(function).parameters.values())[bool(check.probe.function) :]
    named = {p.name: p for p in parameters if p.kind not in (p.VAR_POSITIONAL, p.VAR_KEYWORD)}
    takes_any = check.probe.function and any(p.kind is p.VAR_KEYWORD for p in parameters)
    for name in [*args, *recipe.named_arguments]:
        if name not in named and not takes_any:
            raise AuthorError(
                f"{check.id}: {function.__name__} has no argument {name!r}."
                f" {suggestion(name, named)}"
            )
    if missing := [name for name, p in named.items() if name not in args and p.default is p.empty]:
        raise AuthorError(
            f"{check.id}: a case lacks {listing(missing)}, which {function.__name__} needs."
        )
    if check.probe.function:
        return args
    # To be passed by position, an argument needs all those before it.
    last = max(
        (n for n, name in enumerate(named) if name in args and name not in check.probe.keywords),
        default=0,
    )
    return {
        name: args.get(name, p.default)
        for n, (name, p) in enumerate(named.items())
        if n < last or name in args
    }


_signature = functools.cache(inspect.signature)


def _reference_answer(check: Check, manifest: Manifest, solution: Any, blob: bytes) -> Answer:
    try:
        answer = plain(reference_folder(manifest).observe(check.probe, solution, blob, {}))
    except ChangedArgument as change:
        raise AuthorError(
            f"{check.id}: the reference changes its argument `{change.argument}`. If students' code"
            f' may too, add may_change=["{change.argument}"].'
        ) from None
    except Exception as error:
        who = (
            f"its probe {check.probe.function.name}" if check.probe.function else short(check.name)
        )
        raise AuthorError(
            f"{check.id}: on the reference, {who} raised {slips.describe(error, manifest)}"
        ) from None
    if opaque := next(_opaque(answer), None):
        raise AuthorError(
            f"{check.id}: the reference's answer holds a {opaque}, which cannot be compared. Give"
            " the check a probe that reads numbers, text or lists off it."
        )
    return answer


def _opaque(value: Any) -> Iterator[Opaque]:
    if isinstance(value, Opaque):
        yield value
    elif isinstance(value, dict):
        yield from _opaque([*value, *value.values()])
    elif isinstance(value, list | tuple | set | frozenset):
        for item in value:
            if type(item) not in (float, str):
                yield from _opaque(item)


def _stored_truth(check: Check, truth: Any, answer: Answer, tolerance: float) -> Any:
    if check.probe.is_random:
        return _chances(check, truth, answer, tolerance)
    if truth is None or judge_of(check) not in (*BY_TOLERANCE, close_to_either):
        packed(truth)  # A judge of one's own takes anything that students can unpickle.
        return truth
    labelled = plain(truth) if isinstance(truth, Labelled) else {"": plain(truth)}
    if labelled.keys() - answer.keys():
        raise AuthorError(f"{check.id}: its truth must be Labelled as the probe's answer is.")
    return labelled


def _chances(check: Check, given: Any, answer: Answer, tolerance: float) -> dict[str, float]:
    """Take a dict from results to chances, a list of such pairs, or the chances of 0, 1, 2, …"""
    listed = plain(list(given.items()) if isinstance(given, Mapping) else given)
    if not isinstance(listed, list):
        raise AuthorError(f"{check.id}: chances= must return a dict or a list, not {given!r:.80}.")
    chances: dict[Event, float] = defaultdict(float)
    for result, chance in listed if isinstance(listed[0], list) else enumerate(listed):
        if chance:
            # The judge cannot tell results apart that are within the tolerance of each other.
            alike = (event for event in chances if agree(result, event.value, tolerance))
            chances[next(alike, Event(result))] += chance
    total = math.fsum(chances.values())
    has_one_event_a_draw = all(len(events) == 1 for events in answer["draws"])
    if min(chances.values(), default=0) < 0 or (has_one_event_a_draw and abs(total - 1) > 1e-5):
        raise AuthorError(f"{check.id}: its chances must be 0 or more and sum to 1, not {total:g}.")
    # Rounding may leave what is certain a hair away from 1, where it would be tested as uncertain.
    return {event: 1.0 if chance > 1 - 1e-6 else chance for event, chance in chances.items()}


def _traits(recipe: Recipe, args: Args) -> Iterator[Trait]:
    if "traits" not in recipe.options:
        yield from automatic_traits(args)
    for trait in recipe.options.get("traits", []):
        if trait.test and not lacking(trait.test, args) and call_with(trait.test, args):
            yield _without_test(trait)


@functools.cache
def _without_test(trait: Trait) -> Trait:
    return trait._replace(test=None)


def _factors(recipe: Recipe, args: Args) -> dict[str, float]:
    if "factors" not in recipe.options:
        return automatic_factors(args)
    factors = {}
    for text, function in recipe.options["factors"].items():
        try:
            factor = None if lacking(function, args) else call_with(function, args)
        except ZeroDivisionError:
            continue
        if factor is not None:
            factors[text] = float(factor)
    return factors
