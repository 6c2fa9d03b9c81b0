"""torch writes files in compiled code, and is held to the same rules at home and at grading."""

import pytest

from support import REFERENCE, copy_of, graded, losers, output_of, prepend


@pytest.mark.parametrize("place", ["check", "check as on Windows and macOS", "grade"])
def test_torch_saves_in_the_submissions_folder_and_nowhere_else(
    place, tmp_path, bundled, monkeypatch
):
    folder, outside = copy_of(REFERENCE, tmp_path), tmp_path / "outside"
    prepend(folder, "reinforce.imitation_loss", f"torch.save(logits, {str(outside)!r})")
    prepend(folder, "reinforce.reinforce_loss", "torch.save(actions, 'a.pt'); torch.load('a.pt')")
    if place in ("check", "grade"):
        results = getattr(bundled, place)(folder, "imitation_loss", "reinforce_loss")
    else:
        monkeypatch.setenv("RLGRADE_FORK", "0")
        results = graded(folder, "--only=imitation_loss", "--only=reinforce_loss", command="check")
    assert losers(results) == {"reinforce.imitation_loss"} and not outside.exists()
    assert "outside the submission's folder" in output_of(results, "reinforce.imitation_loss")
