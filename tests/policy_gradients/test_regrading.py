"""Regrading the bundled assignment, where parts lend to each other and names share a base class."""

import sys

import pytest

from regraded import Regraded
from rlgrade.common.locations import DEFAULT_ASSIGNMENT
from support import REFERENCE, append, edit

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="Only Linux confines a class.")
PARTS = ["rollouts", "q_learning", "mean_estimation"]
BASE_SLIP = "q_learning.py", "self.discount = discount", "self.discount = epsilon"
WRONG_RETURNS = "rollouts.py", "rewards[t] + discount * following", "rewards[t] + following"


@pytest.fixture
def course(tmp_path):
    course = Regraded(tmp_path, DEFAULT_ASSIGNMENT)
    course.settings["parts"] = PARTS
    return course


def test_points_decide_who_pays_for_the_base_class_with_no_code_run(course):
    def payers():
        return [name for name, status in course.statuses("ann").items() if status == "failed"]

    home = course.hand_in("ann", REFERENCE)
    edit(home, *BASE_SLIP)
    course.points = {"q_learning.MonteCarlo": 20}
    course.run()
    assert payers() == ["q_learning.MonteCarlo"]
    append(home, "mean_estimation.py", "# A comment.")
    assert course.run() == {"ann": {"mean_estimation"}}
    course.points = {"q_learning.Sarsa": 20, "q_learning.QLearning": 15}
    assert course.regrade() == {} and payers() == ["q_learning.Sarsa"]
    course.settings["extra"] = ["q_learning.Sarsa"]
    assert course.regrade() == {} and payers() == ["q_learning.QLearning"]
    course.settings["skip"] = ["q_learning.QLearning"]
    del course.points["q_learning.QLearning"]
    assert course.regrade() == {"ann": {"q_learning"}}
    assert payers() == ["q_learning.MonteCarlo"]


def test_loan_from_another_part_follows_a_resubmission(course):
    home = course.hand_in("ann", REFERENCE)
    course.run()
    edit(home, *WRONG_RETURNS)
    assert course.regrade() == {"ann": {"rollouts", "q_learning"}}
    lent = {"rollouts.returns_to_go": "failed", "q_learning.MonteCarlo": "lent"}
    assert course.statuses("ann") == lent
    append(home, "q_learning.py", "# The loan needs the failure in rollouts.py, so that runs too.")
    assert course.regrade() == {"ann": {"rollouts", "q_learning"}}
    append(home, "mean_estimation.py", "# A comment.")
    assert course.regrade() == {"ann": {"mean_estimation"}}
    course.settings["skip"] = ["rollouts.returns_to_go"]
    assert course.regrade() == {}
    assert course.statuses("ann") == {"q_learning.MonteCarlo": "lent"}
