"""Crashes, wrong types and stubs in the bundled assignment."""

from support import REFERENCE, copy_of, edit, rlgrade


def checked(tmp_path, name, old, new):
    folder = copy_of(REFERENCE, tmp_path)
    edit(folder, f"{name.partition('.')[0]}.py", old, new)
    return " ".join(rlgrade("check", folder, "--only", name).stdout.split())


def test_a_base_classs_stub_is_what_to_write_next(tmp_path):
    body = "return max(self.actions, key=lambda action: self.q_value(state, action))"
    text = checked(tmp_path, "q_learning.QLearning", body, "raise NotImplementedError")
    assert "Next: write TabularAgent.pi," in text


def test_a_tensor_for_a_number_names_its_method(tmp_path):
    name, call = (
        "function_approx.ParameterizedQLearning",
        "return self.model(self.phi(state, action))",
    )
    text = checked(tmp_path, name, f"{call}.item()", call)
    assert "Expected a number from `q_value`, but got a tensor of shape (1,)" in text


def test_torchs_not_implemented_error_is_a_crash(tmp_path):
    swapped = "return torch.nn.functional.cross_entropy(actions, logits)"
    text = checked(tmp_path, "reinforce.imitation_loss", "return -taken.sum()", swapped)
    assert "actions = a tensor of shape" in text and "not started" not in text.lower()
    assert "the arguments are swapped: `logits` goes first" in text
