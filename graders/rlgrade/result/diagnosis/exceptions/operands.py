"""An operator, a loop or a built-in function that gets the wrong kind of value."""

import ast

from rlgrade.result.diagnosis import sentences
from rlgrade.result.diagnosis.exceptions.crash import Crash, Found, Rule, a, bare, only
from rlgrade.result.diagnosis.syntax import called, quote

SIGNS: dict[type, str] = {
    **{ast.Add: "+", ast.Sub: "-", ast.Mult: "*", ast.Div: "/", ast.FloorDiv: "//", ast.Mod: "%"},
    **{ast.Pow: "**", ast.MatMult: "@", ast.BitXor: "^", ast.BitAnd: "&", ast.BitOr: "|"},
    **{ast.Lt: "<", ast.LtE: "<=", ast.Gt: ">", ast.GtE: ">="},
}
NOT_AN_ARRAY = " Arithmetic on every entry needs an array."
NUMBERS = ("int", "float", "float64", "float32", "int64")


def sides(crash: Crash, sign: str) -> list[tuple[ast.expr, ast.expr]]:
    """List the left and right sides of each use of an operator that may have raised."""
    found: list[tuple[ast.expr, ast.AST, ast.expr]] = []
    found += [(each.left, each.op, each.right) for each in crash.suspects(ast.BinOp)]
    found += [(each.target, each.op, each.value) for each in crash.suspects(ast.AugAssign)]
    for each in crash.suspects(ast.Compare):
        found += zip([each.left, *each.comparators], each.ops, each.comparators, strict=False)
    return [(left, right) for left, op, right in found if SIGNS.get(type(op)) == sign]


def _mismatch(crash: Crash, sign: str, left_kind: str, right_kind: str) -> str:
    kinds = bare(left_kind), bare(right_kind)
    fitting = [
        pair
        for pair in sides(crash, sign)
        if all(crash.type_of(side) in ("", kind) for side, kind in zip(pair, kinds, strict=True))
    ]
    if len(fitting) != 1:
        return (
            f"`{sign}` is applied to {a(left_kind)} and {a(right_kind)}, which it cannot combine."
        )
    [(left, right)] = fitting
    for side, kind in zip((left, right), kinds, strict=True):
        if kind in ("NoneType", "function"):
            return crash.misuse(side, kind, f"`{sign}` cannot work on")
    cause = (
        f"{crash.is_a(left, left_kind)} and {crash.is_a(right, right_kind)}, which `{sign}` cannot "
        "combine."
    )
    is_arithmetic = sign in ("-", "*", "/", "**", "@") and set(kinds) <= {"list", *NUMBERS}
    return cause + NOT_AN_ARRAY if is_arithmetic and "list" in kinds else cause


def _unsupported(crash: Crash, found: Found) -> str:
    sign = found[1].removesuffix(" or pow()").removesuffix("=")
    return (
        sentences.CARET
        if sign == "^" and "set" not in found[0]
        else _mismatch(crash, sign, found[2], found[3])
    )


def _xor(crash: Crash, found: Found) -> str:
    return sentences.CARET if sides(crash, "^") else ""


def _uncomparable(crash: Crash, found: Found) -> str:
    return _mismatch(crash, *found.groups()).replace("cannot combine", "cannot compare")


def _concatenated(crash: Crash, found: Found) -> str:
    return _mismatch(crash, "+", found[1], found[2])


def _multiplied(crash: Crash, found: Found) -> str:
    both = [side for pair in sides(crash, "*") for side in pair]
    node = only(each for each in both if crash.type_of(each) in ("list", "tuple", "str"))
    if not node:
        return f"a list, a tuple or a str is multiplied by {a(found[1])}."
    cause = crash.misuse(node, crash.type_of(node), f"cannot be multiplied by {a(found[1])}")
    return cause + NOT_AN_ARRAY if crash.type_of(node) == "list" else cause


def _bad_operand(crash: Crash, found: Found) -> str:
    operands = [each.operand for each in crash.suspects(ast.UnaryOp)]
    operands += [each for call in crash.suspects(ast.Call) for each in call.args]
    return crash.misuse(
        crash.one_of_type(found[2], operands), found[2], f"`{found[1]}` cannot work on"
    )


def _not_iterable(crash: Crash, found: Found) -> str:
    kind = found[1]
    loops = ast.walk(crash.statement)
    nodes = [each.iter for each in loops if isinstance(each, ast.For | ast.comprehension)]
    if crash.expression:  # From Python 3.13 on, that may be what a loop goes through.
        nodes = [each for each in nodes if quote(each) == quote(crash.expression)]
    for update in crash.suspects(ast.AugAssign):
        if crash.type_of(update.target) == "list" and crash.type_of(update.value) == bare(kind):
            return f"{crash.is_a(update.value, kind)}, but `+=` on a list needs a list of items."
    nodes = nodes or [each for call in crash.suspects(ast.Call) for each in call.args]
    return crash.misuse(crash.one_of_type(kind, nodes), kind, "has no items to go through")


def _not_searchable(crash: Crash, found: Found) -> str:
    nodes = [each.comparators[-1] for each in crash.suspects(ast.Compare)]
    return crash.misuse(crash.one_of_type(found[1], nodes), found[1], "`in` cannot search")


def _no_length(crash: Crash, found: Found) -> str:
    calls = [call for call in crash.suspects(ast.Call) if called(call) == "len"]
    nodes = [each for call in calls for each in call.args]
    return crash.misuse(crash.one_of_type(found[1], nodes), found[1], "has no length")


def _not_a_number(crash: Crash, found: Found) -> str:
    argument = crash.argument_of_type(found[1])
    if not argument:
        return f"{a(found[1])} is given where a single number is needed."
    return crash.misuse(argument, found[1], "is not a single number")


def _joined(crash: Crash, found: Found) -> str:
    return f"`join` needs strings, but item {found[1]} of what it gets is {a(found[2])}."


def _divided_by_zero(crash: Crash, found: Found) -> str:
    divisors = [right for sign in ("/", "//", "%") for _, right in sides(crash, sign)]
    known = {node: crash.variable(node) for node in divisors}
    zeros = [node for node, each in known.items() if each and each.text in ("0", "0.0", "-0.0")]
    divisor = only(zeros or [node for node, each in known.items() if not each])
    return f"the code divides by {quote(divisor)}, which is 0 here." if divisor else ""


RULES: list[Rule] = [
    (r"bitwise_xor|__r?xor__", _xor),
    (r"unsupported operand type\(s\) for (.+?): '([\w.]+)' and '([\w.]+)'", _unsupported),
    (r"'([<>]=?)' not supported between instances of '([\w.]+)' and '([\w.]+)'", _uncomparable),
    (r'can only concatenate (\w+) \(not "([\w.]+)"\)', _concatenated),
    (r"can't multiply sequence by non-int of type '([\w.]+)'", _multiplied),
    (r"bad operand type for (?:unary )?(\S+): '([\w.]+)'", _bad_operand),
    (r"^TypeError: '([\w.]+)' object is not iterable", _not_iterable),
    (r"^TypeError: argument of type '([\w.]+)' is not", _not_searchable),
    (r"^TypeError: object of type '([\w.]+)' has no len", _no_length),
    (r"^TypeError: .*must be .*real number, not '?([\w.]+)", _not_a_number),
    (r"^TypeError: sequence item (\d+): expected str instance, ([\w.]+) found", _joined),
    (r"^ZeroDivisionError: .*negative power", "0 is raised to a negative power."),
    (r"^ZeroDivisionError", _divided_by_zero),
]
