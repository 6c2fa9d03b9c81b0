"""Edits that put a sign, a call or a method around an expression."""

import ast
import re
from collections.abc import Iterator

from rlgrade.search.edits.sites import Edit, Expression
from rlgrade.search.kinds import shape_of

NUMPY = "__import__('numpy')"  # Stands for `np`, which the student's file need not import.
# What an `x` may have been meant to be. A row has the roles or kinds of x, a cost and some forms.
FORMS = [
    ("flag condition", 1.75, "not x"),
    ("function", 1.25, "x()"),
    ("iterated", 2.25, "reversed(list(x)); enumerate(x); range(len(x)); range(x)"),
    ("divisor", 2.75, "np.maximum(x, 1); 2 * x"),
    ("int", 1.75, "x + 1; x - 1"),
    ("int", 3.25, "-x; range(x)"),
    ("int", 4.25, "2 * x; abs(x); x ** 2; [x]; (x,); float(x); str(x); 1 - x"),
    ("float array tensor", 2.25, "-x"),
    ("float array tensor", 3.25, "abs(x); 1 - x; x ** 2; x ** 0.5; 2 * x; x / 2"),
    ("float array tensor", 4.25, "x + 1; x - 1; 1 / x"),
    ("float array", 4.25, "np.log(x); np.exp(x)"),
    ("float", 4.25, "int(x); [x]"),
    ("array tensor", 3.25, "x.sum(); x.mean(); x.max(); x / x.sum(); x[:, None]; x.squeeze()"),
    ("array tensor", 4.25, "x[0]; x[-1]; x[:-1]; x[1:]; x - x.max(); x - x.mean()"),
    ("array tensor", 4.25, "x.argmax(); len(x)"),
    ("table", 2.25, "x.T"),
    ("table", 3.75, "x.sum(1); x.sum(0)"),
    ("table", 3.75, "x / x.sum(-1, keepdims=True); x - x.max(-1, keepdims=True)"),
    ("array", 2.25, "x.copy()"),
    ("array", 3.25, "x[::-1]; x.astype(float)"),
    ("array", 4.25, "np.cumsum(x); np.maximum(x, 1)"),
    ("tensor", 2.25, "x.detach(); x.item()"),
    ("tensor", 3.25, "x.log(); x.exp(); x.float(); x.long()"),
    ("tensor", 3.75, "x.softmax(-1); x.log_softmax(-1); x.clone(); x.detach().numpy()"),
    ("sequence", 2.25, "list(x); x[::-1]"),
    ("sequence", 3.25, "x[:-1]; x[1:]; len(x); np.array(x, float)"),
    ("sequence", 3.75, "x[0]; x[-1]; x[1]; tuple(x); sorted(x); sum(x); max(x); [x]; (x,)"),
    ("text", 3.25, "x.lower(); x.strip(); x.split(); int(x); len(x); x[::-1]; [x]"),
    ("dict", 2.25, "x.items(); x.values()"),
    ("dict", 3.25, "x.copy(); list(x); len(x)"),
    ("set", 3.25, "list(x); sorted(x); len(x)"),
    ("object", 3.75, "list(x)"),
]
X = re.compile(r"\bx\b")


def wrapped(at: Expression) -> Iterator[Edit]:
    if not at.is_read or at.is_called or isinstance(at.node, ast.Constant):
        return
    roles = _roles(at)
    for wanted, cost, forms in FORMS:
        if not roles.isdisjoint(wanted.split()):
            for form in forms.split("; "):
                text = at.text.join(X.split(form.replace("np.", f"{NUMPY}.")))
                yield at.becomes(cost, f"`{form}` for `x`", text)


def _roles(at: Expression) -> set[str]:
    roles = {
        at.kind: True,
        "table": len(shape_of(at.value)) > 1,
        "iterated": isinstance(at.parent, ast.For | ast.comprehension),
        "condition": at.is_a_condition,
        "divisor": at.is_under(ast.Div) and getattr(at.parent, "right", None) is at.node,
    }
    return {role for role, holds in roles.items() if holds}


RULES = [wrapped]
