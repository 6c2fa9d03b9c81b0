"""Recognising the slips of a first course in the source that a failing name can run.

Each rule takes a Scene and yields what it finds. Right code has many of the same patterns, so a
rule speaks only where the failure is the one that its slip would bring about.
"""

import ast
from typing import NamedTuple

from rlgrade.result.diagnosis.known import known_mistake
from rlgrade.result.diagnosis.slips import (
    answers,
    calls,
    definitions,
    leaving,
    linted,
    looping,
    objects,
    operators,
    returns,
    sharing,
    statements,
)
from rlgrade.result.diagnosis.slips.scene import Rule, Scene
from rlgrade.result.diagnosis.stopping import stopped_early
from rlgrade.result.diagnosis.syntax import every
from rlgrade.result.grading import Grading
from rlgrade.spec.failure import Failure

# Failures of any other kind say nothing about the name's own code.
KINDS = ("value", "chance", "breach", "raised", "not started", "absent", "hang")
MAX_NODES = 3000  # About 300 lines. Some rules take quadratic time, and no limit applies here.
# The first rule that finds something gives the slip. These are surer than a catalogued mistake
# that has the same answers, since a method that is never called can look like many a mistake.
DIRECT: list[Rule] = [
    definitions.indented_name,
    definitions.misspelt_name,
    definitions.replaced_name,
    definitions.lost_method,
    objects.no_self_parameter,
    objects.self_in_a_call,
    objects.no_super_init,
    objects.misspelt_attribute,
    objects.attribute_not_kept,
    objects.attribute_without_self,
    objects.hidden_method,
    calls.hidden_function,
    calls.not_called,
    calls.dict_for_numbers,
    calls.generator_for_an_array,
    returns.result_of_a_change,
    leaving.return_in_loop,
    returns.no_return,
    returns.printed_in_a_branch,
    operators.caret_for_power,
    operators.sign_after_equals,
    operators.or_of_a_constant,
    operators.bits_for_logic,
    operators.other_kind_of_empty,
    statements.dropped_result,
    objects.attribute_never_set,
    objects.local_for_attribute,
    answers.no_f_before_a_string,
    answers.variable_in_quotes,
    answers.str_of_a_list,
    linted.misspelt_start,
    linted.misspelt_update,
    linted.global_made_local,
    looping.started_again,
    looping.left_out_of_loop,
    looping.no_rounds,
    looping.empty_range,
    looping.item_popped,
    looping.changed_while_looping,
    looping.never_ends,
    looping.item_for_index,
    sharing.repeated_row,
    sharing.two_names_for_one,
    statements.new_value_for_an_item,
]
# For these, an author's own hint is the better one.
INDIRECT: list[Rule] = [
    answers.wrong_start,
    answers.array_of_ints,
    answers.order_lost_in_a_set,
    answers.wrong_way_to_add,
    answers.one_draw_repeated,
    returns.get_without_default,
    operators.wrong_division,
    looping.overwritten,
    looping.letters_for_words,
    looping.one_variable_for_two_loops,
    sharing.changed_argument,
    sharing.one_row_appended,
    sharing.changed_default,
    sharing.shared_by_objects,
    sharing.kept_between_calls,
    statements.new_value_for_an_argument,
    statements.overwritten_argument,
    statements.half_a_swap,
    leaving.after_return,
    linted.misleading_syntax,
    operators.is_for_equals,
    operators.is_true_of_an_entry,
    operators.tilde_for_not,
    linted.replaced_definition,
]


class Slip(NamedTuple):
    cause: str  # Completes "Likely cause: …".
    line: str  # Such as "sums.py, line 14", or "" if that is not sure.


def slip_behind(grading: Grading, name: str, failure: Failure) -> Slip | None:
    """Find the slip that explains one failure of a name. No code of the submission's runs."""
    scene = Scene(grading, name, failure)
    if failure.kind not in KINDS or len(every(ast.AST, *scene.suspects)) > MAX_NODES:
        return None
    try:
        if slip := _first(DIRECT, scene):
            return slip
        slip = _first(INDIRECT, scene)
    except RecursionError:  # Nested too deeply to be anybody's solution.
        return None
    key = grading.harness.key
    has_a_surer_cause = slip and (
        known_mistake(grading.runs[name], scene.run, key)
        or stopped_early(scene.run, key)
        or grading.inexact.get(name)
    )
    return None if has_a_surer_cause else slip


def _first(rules: list[Rule], scene: Scene) -> Slip | None:
    for rule in rules:
        for node, cause in rule(scene):
            # A `return` that belongs after a loop does its harm when the loop has no rounds, too.
            if not (node and scene.was_skipped(node)) or rule is leaving.return_in_loop:
                return Slip(cause, scene.place(node) if node else "")
    return None
