"""Reading the pair that policy iteration returns."""

from rlgrade import Failure, plain, wrong_form


def _pair(answer):
    pair = plain(answer)
    if not (isinstance(pair, list) and [type(each) for each in pair] == [list, list]):
        raise wrong_form("the pair (V, policy)", answer)
    return pair


def values_found(policy_iteration, model):
    return _pair(policy_iteration(model))[0]


def policy_found(policy_iteration, model):
    return _pair(policy_iteration(model))[1]


def takes_best_actions(case, ask):
    """The case's truth lists the best actions of each state."""
    answer = ask()
    policy, best = answer[""], case.truth
    if len(policy) != len(best) or any(policy[s] not in best[s] for s in range(len(best))):
        message = "The policy is not optimal. Where actions tie, the expected one is an example."
        raise Failure("value", message, expected=case.answer, got=answer)
