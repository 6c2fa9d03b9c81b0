"""The exceptions of NumPy and torch."""

import ast
import re

from rlgrade.common.text import listing
from rlgrade.result.diagnosis.exceptions.crash import Crash, Found, Rule, a, only
from rlgrade.result.diagnosis.exceptions.lookups import ARRAYS
from rlgrade.result.diagnosis.exceptions.operands import NUMBERS, sides
from rlgrade.result.diagnosis.syntax import called, quote
from rlgrade.spec.failure import Variable

MAX_NAMED = 3
MADE_EARLIER = " The mistake may be on an earlier line, where one of these gets its shape."
SHAPE = r"\([\d, ]*\)"


def _arrays(crash: Crash) -> list[Variable]:
    """List the arrays that the failing operation reads, but not those that it only indexes."""
    parts = crash.parts()
    # With `rows[i]` or `x.T`, it is not the whole array that counts.
    steps = [node for node in parts if isinstance(node, ast.Subscript | ast.Attribute)]
    methods = [node.func for node in parts if isinstance(node, ast.Call)]
    indexed = [node.value for node in steps if node not in methods]
    known = (crash.variable(node) for node in parts if node not in indexed)
    return list(dict.fromkeys(each for each in known if each and each.type in ARRAYS))


def _with_shapes(crash: Crash, problem: str) -> str:
    arrays = _arrays(crash)
    shapes = [f"`{each.source}` has shape {each.shape}" for each in arrays]
    return f"{problem}: {listing(shapes)}." if 0 < len(arrays) <= MAX_NAMED else f"{problem}."


def _where(crash: Crash) -> str:
    return f"in {quote(crash.expression)}" if crash.expression else "on this line"


def _not_broadcast(crash: Crash, found: Found) -> str:
    shapes = listing(re.findall(SHAPE, crash.failure.error)[:2] or ["?"])
    return f"{_where(crash)}, arrays of shapes {shapes} cannot be combined entry by entry."


def _not_assignable(crash: Crash, found: Found) -> str:
    return f"an array of shape {found[1]} is assigned to a place of shape {found[2]}."


def _not_in_place(crash: Crash, found: Found) -> str:
    return f"a result of shape {found[2]} is written into an array of shape {found[1]}."


def _misfit(crash: Crash, found: Found) -> str:
    if any(called(call) == "backward" for call in crash.suspects(ast.Call)):
        return "shapes do not fit together in one of the steps that lead to the loss."
    for side in (side for pair in sides(crash, "@") for side in pair):
        if crash.type_of(side) in NUMBERS:
            return f"{crash.is_a(side, crash.type_of(side))}, but `@` needs an array on each side."
    return _with_shapes(crash, f"the shapes {_where(crash)} do not fit together") + MADE_EARLIER


def _no_product(crash: Crash, found: Found) -> str:
    problem = f"the inner sizes of the matrix product {_where(crash)} differ"
    return _with_shapes(crash, problem) + MADE_EARLIER


def _not_square(crash: Crash, found: Found) -> str:
    return _with_shapes(crash, f"the matrix {_where(crash)} is not square")


def _no_axis(crash: Crash, found: Found) -> str:
    return _with_shapes(crash, f"axis {found[1]} is asked of an array that has no such axis")


def _not_reshaped(crash: Crash, found: Found) -> str:
    return _with_shapes(crash, "the new shape holds another number of entries than the array has")


def _not_one_truth(crash: Crash, found: Found) -> str:
    return _with_shapes(crash, "a whole array is used where a single true or false is needed")


def _not_one_number(crash: Crash, found: Found) -> str:
    return _with_shapes(crash, "an array is used where a single number is needed")


def _wrong_dtypes(crash: Crash, found: Found) -> str:
    dtypes = [f"`{each.source}` is {each.dtype}" for each in _arrays(crash)[:MAX_NAMED]]
    problem = f"a tensor {_where(crash)} has the wrong dtype for its place"
    return f"{problem}: {listing(dtypes)}." if dtypes else f"{problem}."


def _holds_ints(crash: Crash, found: Found) -> str:
    update = only(crash.suspects(ast.AugAssign))
    array = quote(update.target) if update else "an array"
    return f"{array} holds ints, and so cannot take a result with fractions."


def _not_a_tensor(crash: Crash, found: Found) -> str:
    argument = crash.argument_of_type(found[1])
    return f"{crash.is_a(argument, found[1])}, but torch needs a tensor there."


def _not_all_tensors(crash: Crash, found: Found) -> str:
    return f"torch needs a list of tensors {_where(crash)}, but an item is {a(found[1])}."


RULES: list[Rule] = [
    (r"operands could not be broadcast together with shapes", _not_broadcast),
    (
        rf"could not broadcast input array from shape ({SHAPE}) into shape ({SHAPE})",
        _not_assignable,
    ),
    (
        rf"output operand with shape ({SHAPE}) doesn't .* shape ({SHAPE})",
        _not_in_place,
    ),
    (r"not aligned|matmul: .* mismatch in its core|shapes cannot be multiplied", _no_product),
    (r"must be square", _not_square),
    (
        r"size of tensor a|size mismatch|shape mismatch|inconsistent tensor size"
        r"|does not have enough dimensions|stack expects each tensor|must have the same shape"
        r"|to match target batch_size|must have (the )?same (size|number of dim)",
        _misfit,
    ),
    (r"AxisError: .*axis (-?\d+) is out of bounds", _no_axis),
    (r"Dimension out of range .* but got (-?\d+)", _no_axis),
    (r"cannot reshape array|is invalid for input of size", _not_reshaped),
    (r"truth value of an array with more|Boolean value of Tensor with more", _not_one_truth),
    (r"inhomogeneous shape", "an array is made from rows that differ in length or in depth."),
    (
        r"only .*(size-1|0-dim|one element|length-1)|converted to Scalar|element with a sequence"
        r"|can only convert an array of size 1",
        _not_one_number,
    ),
    (r"Cannot cast ufunc .* from dtype\('float\d+'\) to dtype\('int", _holds_ints),
    (r"result type Float can't be cast to the desired output type Long", _holds_ints),
    (r"Singular matrix", "the matrix is singular, so the linear system has no single solution."),
    (r"[Pp]robabilities do not sum", "the chances given to the sampler do not sum to 1."),
    (r"[Pp]robabilities are not non-negative", "a chance given to the sampler is negative."),
    (r"[Pp]robabilities contain NaN", "a chance given to the sampler is NaN."),
    (
        r"larger sample than population|Fewer non-zero entries",
        "the draws are made without replacement, and there are too few things to draw.",
    ),
    (r"zero-size array to reduction|arg(max|min) of an empty", "the array is empty here."),
    (r"expected Tensor as element .* but got ([\w.]+)", _not_all_tensors),
    (r"argument '\w+' (?:\(position \d+\) )?must be Tensor, not ([\w.]+)", _not_a_tensor),
    (
        r"same dtype|[Ee]xpected scalar type|Found dtype|[Ee]xpected (target )?dtype"
        r"|not implemented for '\w+'|Expected floating point type",
        _wrong_dtypes,
    ),
    (
        r"Can't call numpy\(\) on Tensor",
        "a tensor that is part of the graph is used as a number or an array; it needs `.item()` "
        "or `.detach()`.",
    ),
    (
        r"does not require grad and does not have a grad_fn",
        "the loss is not connected to any parameter: on the way to it, a value leaves the graph.",
    ),
    (
        r"backward through the graph a second time",
        "`backward` goes through part of a graph that an earlier `backward` has used up.",
    ),
    (
        r"modified by an inplace",
        "a tensor that this graph uses has since been changed in place, as `step` does too.",
    ),
    (
        r"leaf Variable that requires grad",
        "a parameter is changed in place outside `torch.no_grad()`.",
    ),
    (r"implicitly created only for scalar", "the loss is not a single number."),
]
