"""With `hints = "none"`, the handout holds none of the assignment's hints."""

import ast

from builds import build, contents
from rlgrade.build.files import read_tree
from rlgrade.key.opening import open_key
from support import TEMPLATE

IN_PROBES = [
    "the target mixes several actions' values",
    "f must get the whole of theta",
    "the code goes on from an end state",
]


def hint_texts(assignment):
    key = open_key(assignment)
    for check in assignment.outline.checks:
        yield from (check.hint, check.when_to_stop, *(cause for _, cause in check.error_causes))
        for case in key.cases(check):
            yield from (*case.factors, *(trait.advice for trait in case.traits))
    for name in assignment.names:
        yield from (text for hint in key.hints(name) for text in (hint.id, hint.text))


def searchable(name, content):
    """A string in a source file may be written over several lines."""
    return ast.unparse(ast.parse(content)).encode() if name.endswith(".py") else content


def test_no_file_of_the_handout_holds_a_hint(bundled, tmp_path):
    build(tmp_path, 'hints = "none"')
    texts = {*hint_texts(bundled.assignment), *IN_PROBES} - {""}

    def found_in(files):
        whole = b"\0".join(searchable(name, content) for name, content in files.items())
        return {text for text in texts if text.encode() in whole}

    texts -= found_in(read_tree(TEMPLATE))  # What the assignment's own text says is no secret.
    notebook = {"handout.ipynb": (tmp_path / "handout.ipynb").read_bytes()}
    assert not found_in(contents(tmp_path / "handout.zip") | notebook)
    assert found_in(contents(tmp_path / "autograder.zip")) == texts
