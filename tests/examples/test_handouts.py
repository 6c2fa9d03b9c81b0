"""The handouts' examples run as they stand, print what is quoted, and are safe as cells."""

import ast
import re
import subprocess
import sys

import pytest

from rlgrade.build.figures import with_figures
from rlgrade.common.locations import DEFAULT_ASSIGNMENT
from rlgrade.key.opening import open_assignment
from support import ROOT

# A block of code, and the block of its output if one follows.
EXAMPLE = re.compile(r"```python\n(.*?)```\n(?:\n```text\n(.*?)```)?", re.DOTALL)
LIST_GLOBALS = """
import inspect as _inspect
print({name: callable(value) or _inspect.ismodule(value)
       for name, value in list(globals().items()) if not name.startswith("_")})
"""


@pytest.fixture(
    scope="module", params=[DEFAULT_ASSIGNMENT, ROOT / "examples/control"], ids=lambda at: at.name
)
def assignment(request):
    return open_assignment(request.param)


@pytest.fixture(scope="module")
def examples(assignment):
    page = (assignment.manifest.folder / "handout/README.md").read_text("utf-8")
    return EXAMPLE.findall(with_figures(assignment, {"README.md": page})["README.md"])


@pytest.fixture(scope="module")
def printed(assignment, examples, tmp_path_factory):
    """Run the examples beside the given files alone. The last line lists what they define."""
    folder = tmp_path_factory.mktemp("handout")
    for name, content in assignment.given_files.items():
        (folder / name).write_bytes(content)
    script = "".join(code for code, _ in examples) + LIST_GLOBALS
    done = subprocess.run(
        [sys.executable, "-"], input=script, cwd=folder, capture_output=True, encoding="utf-8"
    )
    assert done.returncode == 0, done.stderr
    return done.stdout.splitlines()


def test_examples_print_what_the_handout_quotes(examples, printed):
    quoted = "".join(output for _, output in examples).splitlines()
    assert quoted and printed[:-1] == quoted


def test_examples_leave_no_global_that_a_students_code_could_read_by_mistake(assignment, printed):
    is_definition = ast.literal_eval(printed[-1])
    assert all(is_definition.values()), is_definition
    taken = set()
    for stub in assignment.outline.stubs.values():
        for node in ast.walk(ast.parse(stub)):
            if isinstance(node, ast.FunctionDef | ast.ClassDef):
                taken.add(node.name)
            elif isinstance(node, ast.arg):
                taken.add(node.arg)
    assert not taken & is_definition.keys()
