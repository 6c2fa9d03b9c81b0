"""Slips in arithmetic and in comparisons."""

import ast
import re
from collections.abc import Iterator

import numpy as np

from rlgrade.result.diagnosis import sentences
from rlgrade.result.diagnosis.slips.scene import Found, Scene, for_wrong_answers, numbers_in
from rlgrade.result.diagnosis.syntax import (
    container,
    every,
    last_name,
    parameters,
    quote,
    variable,
    variables_assigned,
)

BITWISE = (ast.BitAnd, ast.BitOr, ast.LShift, ast.RShift)
MAX_EXPONENT = 1000
EMPTIES = {"[]", "()"}
IS_FOR_EQUALS = "`is` asks whether two things are one object. To compare values, write `==`."


def sign_after_equals(scene: Scene) -> Iterator[Found]:
    """`a =+ b` for `a += b`. Only the spaces tell `a =- b` from `a = -b`."""
    for _, statement in scene.each(ast.Assign):
        signs = [
            each
            for each in every(ast.UnaryOp, statement.value)
            if each.col_offset == statement.value.col_offset
        ]
        if not signs or signs[0].lineno != statement.lineno:
            continue
        written = re.match(
            rb" =(\+|- )|=(\+)", scene.text_of(statement)[statement.targets[-1].end_col_offset :]
        )
        shows = (
            scene.may_come_from(container(statement.targets[0]))
            or scene.stopped_in(statement)
            or scene.failure.kind == "hang"
        )
        if written and shows:
            sign = "-" if isinstance(signs[0].op, ast.USub) else "+"
            yield Found(
                statement, f"`={sign}` replaces the old value. To update it, write `{sign}=`."
            )


def caret_for_power(scene: Scene) -> Iterator[Found]:
    for function, operation in scene.each(ast.BinOp):
        if not isinstance(operation.op, ast.BitXor):
            continue
        is_on_the_line = operation in every(ast.BinOp, *scene.stopped_at)
        did_raise = is_on_the_line and scene.raised(r"for \^|bitwise_xor")
        may_show = scene.is_wrong_answer or (scene.is_endless and scene.stopped_in(function))
        if did_raise or (may_show and _looks_like_a_power(operation, function, scene)):
            yield Found(operation, sentences.CARET)


def _looks_like_a_power(operation: ast.BinOp, function: ast.FunctionDef, scene: Scene) -> bool:
    """The power of two arguments is the right answer, or the numbers are those of usual powers."""
    match [scene.argument(variable(side), function) for side in (operation.left, operation.right)]:
        case [int(base), int(exponent)] if 0 <= exponent < MAX_EXPONENT:
            return base**exponent == scene.expected
    works_on_bits = any(isinstance(each, BITWISE) for each in every(ast.operator, function))
    numbers = [each.value for each in every(ast.Constant, operation)]
    return not works_on_bits and any(each in (2, 3, 10) for each in numbers)


def wrong_division(scene: Scene) -> Iterator[Found]:
    """The code divides in one place, and the answer or an index is the other kind of number."""
    got, expected = numbers_in(scene.got), numbers_in(scene.expected)
    operations = [
        each for _, each in scene.each(ast.AST) if isinstance(each, ast.BinOp | ast.AugAssign)
    ]
    floors = [each for each in operations if isinstance(each.op, ast.FloorDiv)]
    divisions = [each for each in operations if isinstance(each.op, ast.Div)]
    if (
        len(floors) == 1
        and not divisions
        and got != expected
        and got == [each // 1 for each in expected]
    ):
        yield Found(
            floors[0], "`//` rounds down to a whole number. To keep the fraction, write `/`."
        )
    has_fractions = any(each % 1 for each in got) and {type(each) for each in expected} == {int}
    needs_an_int = scene.raised("indices must be .* not float|'float' object cannot be interpreted")
    if len(divisions) == 1 and (has_fractions or needs_an_int):
        yield Found(divisions[0], sentences.SLASH)


def or_of_a_constant(scene: Scene) -> Iterator[Found]:
    """`a == 1 or 2`, and `a == [] or ()`."""
    for function, test in scene.each(ast.BoolOp):
        match test.values:
            case [ast.Compare(left, [ast.Eq() | ast.NotEq()], [first]), *_, last]:
                pass
            case _:
                continue
        if isinstance(last, ast.Constant) and type(last.value) in (str, int) and last.value:
            shows = isinstance(first, ast.Constant) and (scene.is_wrong_answer or scene.is_endless)
        else:
            shows = repr(scene.argument(variable(left), function)) == ast.unparse(last)
        if shows:
            yield Found(
                test,
                f"in {quote(test)}, {quote(last)} stands alone, and is not compared with "
                f"{quote(left)}.",
            )


def other_kind_of_empty(scene: Scene) -> Iterator[Found]:
    """The only test for an empty argument is `== []`, and the argument is `()`, or the reverse."""
    for function in scene.functions:
        tests = every(ast.Compare, function)
        match [each for each in tests if ast.unparse(each.comparators[0]) in EMPTIES]:
            case [ast.Compare(left, [ast.Eq() | ast.NotEq()], [right]) as test]:
                given = repr(scene.argument(variable(left), function))
                if {given, ast.unparse(right)} == EMPTIES:
                    yield Found(
                        test,
                        f"{quote(left)} is `{given}` in this case, which is not equal to "
                        f"{quote(right)}. Test its length.",
                    )


@for_wrong_answers
def is_for_equals(scene: Scene) -> Iterator[Found]:
    """`is` between two items, or one field of two objects. pyflakes knows only of literals."""
    for _, test in scene.each(ast.Compare):
        match test:
            case ast.Compare(left, [ast.Is() | ast.IsNot()], [right]):
                are_items = all(
                    isinstance(each, ast.Subscript | ast.BinOp) for each in (left, right)
                )
                field = last_name(left) if isinstance(left, ast.Attribute) else ""
                if are_items or (field == last_name(right) and field[:1].isalpha()):
                    yield Found(test, IS_FOR_EQUALS)


def bits_for_logic(scene: Scene) -> Iterator[Found]:
    """`a < b & c < d`, which Python reads as `a < (b & c) < d`."""
    for _, test in scene.each(ast.Compare):
        if not (scene.is_wrong_answer or test in every(ast.Compare, *scene.stopped_at)):
            continue
        for middle in test.comparators[:-1]:
            if isinstance(middle, ast.BinOp) and isinstance(middle.op, ast.BitAnd | ast.BitOr):
                sign = "&" if isinstance(middle.op, ast.BitAnd) else "|"
                yield Found(
                    test,
                    f"`{sign}` is worked out before the comparisons, as {quote(middle)}. Write "
                    f"`{'and' if sign == '&' else 'or'}`, or put each comparison in brackets.",
                )


@for_wrong_answers
def tilde_for_not(scene: Scene) -> Iterator[Found]:
    """`~` on a parameter that the handout says is a `bool`."""
    declared = every(ast.arg, *scene.stubs.values(), *scene.given_classes)
    flags = {each.arg for each in declared if variable(each.annotation) == "bool"}
    for function, operation in scene.each(ast.UnaryOp):
        name = variable(operation.operand)
        is_a_flag = name in flags.intersection(parameters(function)) - variables_assigned(function)
        if isinstance(operation.op, ast.Invert) and is_a_flag:
            yield Found(operation, f"`~` makes -2 of True, and -1 of False. Write `not {name}`.")


@for_wrong_answers
def is_true_of_an_entry(scene: Scene) -> Iterator[Found]:
    for function, test in scene.each(ast.Compare):
        match test:
            case ast.Compare(
                ast.Subscript() as entry, [ast.Is() | ast.IsNot()], [ast.Constant(bool(truth))]
            ) if isinstance(scene.argument(container(entry), function), np.ndarray):
                yield Found(
                    test,
                    f"{quote(entry)} is an entry of an array, and so never the very object "
                    f"`{truth}`. Test it without `is`.",
                )
