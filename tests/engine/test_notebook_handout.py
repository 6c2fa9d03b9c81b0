"""What `build` puts in handout.ipynb."""

import ast

import nbformat
import pytest

import authoring
import tiny
from builds import build, refusal
from kernels import code_cells, hand_out, opened
from rlgrade.build.files import encoded
from rlgrade.build.notebook import make_notebook
from rlgrade.spec.assignment import Assignment, Outline
from rlgrade.spec.settings import Settings
from support import append, graded, losers, rlgrade

EVERY_PART = Settings({"sums": 1, "stats": 1, "dice": 1})


def cells_of(readme="", **stubs):
    """Make the tiny assignment's notebook with this README, and with these stubs replaced."""
    real = tiny.assignment()
    outline = Outline(real.outline.checks, real.outline.stubs | stubs, frozenset(), ())
    template = encoded({"README.md": readme})
    return make_notebook(Assignment(real.manifest, outline), EVERY_PART, template).cells


def code_of(readme="", **stubs):
    """List the code cells that follow the set-up."""
    return [cell.text for cell in cells_of(readme, **stubs) if cell.is_code][1:]


def stub(part):
    return tiny.assignment().outline.stubs[part]


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")
    build(folder, 'parts = ["stats", "dice"]', "--assignment", tiny.TINY)
    return folder


def test_each_assigned_name_has_its_stub_in_a_cell_and_then_its_check(built):
    cells = code_cells(built / "handout.ipynb")
    for part in ("stats", "dice"):
        for node in ast.parse(stub(part)).body:
            if hasattr(node, "name"):
                place = cells.index(ast.get_source_segment(stub(part), node))
                assert cells[place + 1] == f'check("{node.name}")'
    assert not [cell for cell in cells if "def total" in cell]


def test_the_text_is_the_readme_s_without_the_terminal(built):
    text = "\n".join(cell.source for cell in nbformat.read(built / "handout.ipynb", 4).cells)
    assert "## stats.py (40 points)\n\nFind means and spreads." in text and "## sums.py" not in text
    assert "python -m" not in text and '`check("mean")`' in text


def test_a_part_that_is_given_is_imported_from_its_file(built, tmp_path):
    with opened(hand_out(built, tmp_path)) as student:
        assert student.run_all() == []
        student.run_cell("def mean(", "def mean(values):\n    return total(values) / len(values)")
        assert student.run("mean([1, 2])") == "1.5"
        assert "ok    stats.mean" in student.run("check('mean')")
        assert student.run("check('total')") == "total is not assigned in this course.\n"


def test_a_notebook_that_was_worked_in_is_not_replaced(built, tmp_path):
    notebook = tmp_path / "handout.ipynb"
    worked_in = (built / "handout.ipynb").read_bytes().replace(b"raise NotImpl", b"return 1 #", 1)
    notebook.write_bytes(worked_in)
    done = tiny.rlgrade("build", "--out", tmp_path)
    assert done.returncode == 2 and "handout.ipynb is left as it is" in done.stderr
    assert list(tmp_path.iterdir()) == [notebook] and notebook.read_bytes() == worked_in
    notebook.write_bytes((built / "handout.ipynb").read_bytes())
    assert tiny.rlgrade("build", "--out", tmp_path).returncode == 0
    assert 'check("total")' in code_cells(notebook)


def test_the_notebook_is_searched_for_leaks(tmp_path):
    folder = tiny.own_assignment(tmp_path)
    append(folder, "handout/README.md", (tiny.REFERENCE / "dice.py").read_text("utf-8"))
    assert "handout.ipynb holds solution code from dice.py" in refusal(folder)


def test_a_stub_s_top_level_keeps_its_order_without_imports_of_other_parts():
    top = '"""Means.\n\nAnd spreads."""\n\nimport sums\nfrom sums import total\n# Why.\nLIMIT = 3\n'
    rest = "\n# First.\n@staticmethod\ndef helper(): ...\nOTHER = 4\n"
    cells = code_of(stats=top + rest + 'if __name__ == "__main__":\n    mean([1])\n')
    start = cells.index("# Means.\n#\n# And spreads.\n\nimport sums\n# Why.\nLIMIT = 3")
    assert cells[start + 1 : start + 4] == [
        "# First.\n@staticmethod\ndef helper(): ...",
        "OTHER = 4",
        'check("mean")',
    ]


@pytest.mark.parametrize(
    "in_sums, in_stats, is_a_file",
    [
        ("LIMIT = 3", "LIMIT = 3", False),
        ("import os.path", "import os", False),
        ("LIMIT = 3", "LIMIT = 4", True),
        ("from math import exp", "from numpy import exp", True),
        ("def mean(): ...", "", True),
        ("def step(): raise NotImplementedError", "def step(): raise NotImplementedError", True),
        ("", "def check(): ...", True),
        ("", "from dice import roll", True),
    ],
)
def test_a_part_is_a_file_only_if_it_cannot_share_the_namespace(in_sums, in_stats, is_a_file):
    cells = code_of(sums=stub("sums") + in_sums, stats=stub("stats") + in_stats)
    files = [cell.partition("\n")[0] for cell in cells if cell.startswith("%%")]
    assert files == (["%%writefile stats.py"] if is_a_file else [])


def test_only_examples_that_run_by_themselves_become_cells():
    runs = ["import math\nroot = math.sqrt(4)", "print([root * x for x in (1, 2)])"]
    others = [">>> 1\n1", "total([1])", "from sums import total", "mean = 3", "np.zeros(1)"]
    blocks = [f"```python\n{code}\n```\n\n```text\nshown {code}\n```\n" for code in runs + others]
    readme = "\n".join([*blocks, "```python\n## sums.py\n(\n```\n\n## sums.py\n", blocks[0]])
    assert code_of(readme)[:3] == [*runs, code_of()[0]]
    text = "\n".join(cell.text for cell in cells_of(readme) if not cell.is_code)
    assert all(f"shown {code}" in text for code in others) and f"shown {runs[1]}" not in text


def test_two_parts_with_one_name_and_an_experiment_with_a_plot(tmp_path):
    checks = """
        from rlgrade import Part
        part = Part("{}")
        @part.value("grow", "grows")
        def cases(draw):
            yield dict(x=draw.integers(1, 1, 99)[0])
    """
    command = """
        import pathlib, click
        from rlgrade.judge.jobs import Job
        from rlgrade.view.plots import announce_plot
        def measure(grow, x):
            return grow(x)
        @click.command()
        @click.option("--start-at", type=int, required=True)
        @click.pass_obj
        def experiment(run, start_at):
            click.echo(run([Job(measure, ["twice.grow"], (start_at,))]))
            pathlib.Path("plot.svg").write_text("<svg/>")
            announce_plot(pathlib.Path("plot.svg"))
    """
    files = {
        "assignment.toml": 'title = "T"\n[parts]\ntwice = { points = 1 }\nthrice = { points = 1 }',
        "reference/twice.py": "def grow(x):\n    return 2 * x\n",
        "reference/thrice.py": "def grow(x):\n    return 3 * x\n",
        "checks/twice.py": checks.format("twice"),
        "checks/thrice.py": checks.format("thrice"),
        "experiments/command.py": command,
    }
    folder = authoring.write(tmp_path / "assignment", files)
    build(tmp_path, "", "--assignment", folder)
    with opened(hand_out(tmp_path, tmp_path / "work")) as student:
        assert student.run_all() == []
        student.run_cell("def grow", "def grow(x):\n    return x + x")
        assert "todo  thrice.grow" in student.run_cell('check("thrice.grow")')
        student.run_cell("%%writefile", "%%writefile thrice.py\ndef grow(x):\n    return x * 3")
        assert "Score: 2 / 2" in student.run_cell("check()")
        assert "--start-at" in student.run("experiment()")
        assert student.run("experiment(start_at=-4)").startswith("[-8]\nSaved plot.svg")
        assert student.outputs[1].data["image/svg+xml"] == "<svg/>"
        assert losers(graded(student.save(), "--assignment", folder)) == set()


def test_the_starter_s_notebook_runs_untouched(tmp_path):
    assert rlgrade("new", tmp_path / "hw1").returncode == 0
    build(tmp_path, "", "--assignment", tmp_path / "hw1")
    with opened(hand_out(tmp_path, tmp_path / "work")) as student:
        assert student.run_all() == []
        assert "todo  averages.MovingAverage" in student.run("check()")
