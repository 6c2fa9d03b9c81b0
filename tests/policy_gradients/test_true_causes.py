"""Slips that are easy to explain wrongly. Each is told something true of the case beside it."""

import re

import pytest

from rlgrade.rl.cases.diagnosis import TRAITS
from support import REFERENCE, append, copy_of, edit, prepend


@pytest.fixture
def folder(tmp_path):
    return copy_of(REFERENCE, tmp_path)


def failures(grader, folder, name):
    """List what is known of each failing check of a name."""
    tests = grader.check(folder, name)["tests"]
    return [t["extra_data"] | {"output": t["output"]} for t in tests if t["status"] == "failed"]


@pytest.mark.parametrize(
    ("name", "code"),
    [
        ("planning.build_model", "np.zeros(len(mdp.states), len(mdp.actions))"),
        ("rollouts.utility", "[discount ^ t for t in range(1, len(rewards))]"),
        ("rollouts.trajectory_probability", "[policy[s][a] for s, a, _, _ in episode[1:]]"),
        ("rollouts.returns_to_go", "[][0] if discount < 1 else None"),
        ("gradients.policy_probs", "[][0] if abs(theta).max() > 50 else None"),
    ],
)
def test_an_exception_gets_no_advice_on_the_subject(name, code, bundled, folder):
    prepend(folder, name, code)
    advice = [trait.advice for trait in TRAITS] + ["it fails", "It fails", "end state", "would get"]
    advice += [check.hint for check in bundled.assignment.checks_of(name) if check.hint]
    found = failures(bundled, folder, name)
    assert found and all("Error" in failure["output"] for failure in found)
    assert not [text for text in advice for failure in found if text in failure["cause"]]


def test_log_probabilities_that_get_action_saves_are_recognised(bundled, folder):
    append(
        folder,
        "reinforce.py",
        """
        class Reinforce(Reinforce):
            def __init__(self, *args):
                super().__init__(*args)
                self.begin_episode()

            def begin_episode(self):
                self.log_probs, self.rewards = [], []

            def get_action(self, state):
                action = super().get_action(state)
                log_probs = torch.log_softmax(self.model(self.phi(state)), dim=0)
                self.log_probs.append(log_probs[self.actions.index(action)])
                return action

            def incorporate_feedback(self, state, action, reward, next_state, is_end):
                self.rewards.append(reward)
                if is_end:
                    loss = -utility(self.rewards, self.discount) * torch.stack(self.log_probs).sum()
                    self.optimizer.zero_grad()
                    loss.backward()
                    self.optimizer.step()
        """,
    )
    first, *_ = failures(bundled, folder, "reinforce.Reinforce")
    assert "must learn from the feedback alone" in first["cause"]


@pytest.mark.parametrize("steps", ["self.steps[1:]", "[]"])
def test_an_empty_stack_with_another_reason_is_not_taken_for_that(steps, bundled, folder):
    edit(folder, "reinforce.py", "for s, _, _ in self.steps]", f"for s, _, _ in {steps}]")
    first, *_ = failures(bundled, folder, "reinforce.Reinforce")
    assert "non-empty" in first["output"] and "feedback alone" not in first["cause"]


def test_two_mistakes_in_one_name_each_get_their_own_cause(bundled, folder):
    edit(folder, "reinforce.py", "        self.optimizer.zero_grad()\n", "")
    edit(folder, "reinforce.py", "return self.actions[sample_index(", "return [sample_index(")
    edit(folder, "reinforce.py", "values(), self.rng)]", "values(), self.rng)][0]")
    found = {each["check"]: each for each in failures(bundled, folder, "reinforce.Reinforce")}
    update, draws = found["reinforce.Reinforce[update]"], found["reinforce.Reinforce[get_action]"]
    assert update["mistake"] == "reinforce.Reinforce/no-zero-grad"
    assert draws["cause"] and "gradients" not in draws["cause"]


def test_a_sampler_s_cause_quotes_only_the_case_beside_it(bundled, folder):
    edit(folder, "mean_estimation.py", "sum(draws) / num_samples", "sum(draws) // num_samples")
    edit(folder, "rollouts.py", "state = step.next_state", "pass")
    quoted = [
        (event, failure["output"].partition("Likely cause")[0])
        for name in ("mean_estimation.estimate_mean", "rollouts.rollout")
        for failure in failures(bundled, folder, name)
        for event in re.findall("“(.*?)”", failure["cause"])
    ]
    assert len(quoted) >= 2 and all(event in case for event, case in quoted)


def test_a_nearly_right_answer_is_not_said_to_be_a_multiple_of_0_9999(bundled, folder):
    edit(
        folder,
        "mean_estimation.py",
        "/ weights.sum())\n    # END",
        "/ weights.sum()) * 0.9997\n    # END",
    )
    [failure] = failures(bundled, folder, "mean_estimation.true_mean")
    assert "not close enough" in failure["cause"] and "times" not in failure["cause"]
