"""A script at a file's top level costs nothing, also where it uses torch or draws a plot."""

from support import REFERENCE, append, copy_of, losers


def test_a_script_that_turns_gradients_off_costs_nothing_but_a_mistake_still_does(
    tmp_path, bundled
):
    folder = copy_of(REFERENCE, tmp_path)
    append(folder, "reinforce.py", "torch.set_grad_enabled(False)")
    line = len((folder / "reinforce.py").read_text("utf-8").splitlines())
    append(folder, "reinforce.py", "imitation_loss = lambda logits, actions: logits.sum()")
    results = bundled.grade(folder, "imitation_loss", "reinforce_loss")
    assert losers(results) == {"reinforce.imitation_loss"}
    assert f"reinforce.py, line {line}) changes the results" in results["output"]


def test_a_plot_costs_nothing(tmp_path, bundled):
    folder = copy_of(REFERENCE, tmp_path)
    plot = "import matplotlib.pyplot as plt\nplt.plot([1])\nplt.savefig('../plot.png')\nplt.show()"
    append(folder, "rollouts.py", plot)
    results = bundled.grade(folder, "utility")
    assert not losers(results) and "No module named" not in results["output"]
