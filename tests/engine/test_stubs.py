"""What students get of a reference's file."""

import textwrap

import pytest

from rlgrade.author.stubs import cut_solutions
from rlgrade.common.errors import AuthorError


def cut(source, *graded):
    return cut_solutions(textwrap.dedent(source), "work.py", graded)


def test_an_unmarked_solution_is_cut_with_its_comments():
    found = cut(
        '''
        def f(
            x,  # The input.
        ):
            """Say what."""
            # The secret idea.
            return x  # Secret too.
            # A last secret.

        def g(x): return "secret"

        class C:
            size = 3

            @staticmethod
            def h():
                # Secret.
                @print
                def secret(): pass
        ''',
        *"fgC",
    )
    assert "secret" not in found.stub.lower()
    assert found.stub.count("raise NotImplementedError") == 3
    assert all(kept in found.stub for kept in ("# The input.", "Say what.", "size = 3", "@static"))


def test_markers_leave_the_lines_outside_them():
    source = """
        def f(x):
            y = 2 * x
            # BEGIN SOLUTION
            return y + 1
            # END SOLUTION
    """
    assert cut(source, "f").stub.split() == "def f(x): y = 2 * x raise NotImplementedError".split()


def test_a_helper_is_given_unless_only_the_solutions_need_it_and_it_is_private():
    found = cut(
        """
        def _deep(): return 1
        def _shallow(): return _deep()
        def given(): return _shallow()

        # The secret trick.
        def _secret(): return 2
        def f(): return _secret() + given()
        """,
        "f",
    )
    assert found.given == ["_deep", "_shallow", "given"]
    assert "secret" not in found.stub


def test_an_unmarked_method_among_marked_ones_is_reported_as_given():
    source = """
        class C:
            def marked(self):
                # BEGIN SOLUTION
                return 1
                # END SOLUTION

            def unmarked(self):
                return 2
    """
    assert cut(source, "C").given == ["C.unmarked"]


@pytest.mark.parametrize(
    "marker", ["### BEGIN SOLUTION", "# begin solution", "x = 1  # BEGIN SOLUTION"]
)
def test_a_marker_in_another_spelling_is_refused(marker):
    with pytest.raises(AuthorError, match="line 2: write just"):
        cut(f"def helper():\n    {marker}\n    return 1\n")
