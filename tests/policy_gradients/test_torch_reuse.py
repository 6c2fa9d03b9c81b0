"""With torch too, a process that serves many workers gives the verdicts of a fork."""

import pytest

from laptops import at_home, pids
from rlgrade.common.locations import DEFAULT_ASSIGNMENT
from support import REFERENCE, SAMPLE, copy_of, losers, prepend

UNDONE = """
torch.set_grad_enabled(False)
torch.set_default_dtype(torch.float64)
torch.log_softmax = torch.softmax
torch.Tensor.sum = torch.Tensor.mean
torch.optim.SGD.step = lambda self: None
torch.nn.modules.module.register_module_forward_hook(lambda module, given, output: output + 1)
"""
LASTING = ["torch.set_default_device('meta')", "torch.autocast('cpu').__enter__()"]


@pytest.fixture(scope="module")
def checker():
    with at_home(DEFAULT_ASSIGNMENT) as opened:
        opened.check(REFERENCE, "reinforce")
        yield opened


def test_the_sample_gets_the_same_report(checker, bundled):
    assert checker.check(SAMPLE)["tests"] == bundled.check(SAMPLE)["tests"]


@pytest.mark.parametrize("code", [UNDONE, *LASTING])
def test_what_one_name_does_to_torch_costs_no_other(code, checker, tmp_path):
    folder, before = copy_of(REFERENCE, tmp_path), pids(checker)
    prepend(folder, "reinforce.imitation_loss", f"{code}\nraise ValueError")
    assert losers(checker.check(folder, "reinforce")) == {"reinforce.imitation_loss"}
    assert not losers(checker.check(folder, "function_approx"))
    assert (pids(checker) == before) == (code == UNDONE)
