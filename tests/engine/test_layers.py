"""The engine's folders import only those before them, and know no subject."""

import ast
import graphlib
import re

import pytest

from rlgrade.common.locations import PACKAGE
from support import ROOT

LAYERS = """common spec submission key probe judge search result view notebook author diff classroom
audit build rl cli""".split()
SUBJECT = re.compile(
    r"(?<![a-z])(discount|theta|episode|mdp|reward|agent|rollout|tram|rover|sarsa|q_value|logits"
    r"|(?<!-)policy|policies|reinforce|estimator|envs|planning)s?(?![a-z])|[γθε]",
    re.IGNORECASE,
)


def name_of(path):
    return ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    )


MODULES = {
    name_of(path): path
    for layer in LAYERS
    for path in (PACKAGE / layer).rglob("*.py")
    if "starter" not in path.parts
}


def imports_of(path):
    """Find the modules that a file imports, also inside functions."""
    for node in ast.walk(ast.parse(path.read_bytes())):
        if isinstance(node, ast.Import):
            yield from (alias.name for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            assert not node.level, f"{path} has a relative import"
            for alias in node.names:
                inner = f"{node.module}.{alias.name}"
                yield inner if inner in MODULES else node.module


GRAPH = {name: set(imports_of(path)) & MODULES.keys() for name, path in MODULES.items()}


def layer_of(module):
    return LAYERS.index(module.split(".")[1])


def test_every_folder_is_a_layer():
    assert {path.parent.name for path in PACKAGE.glob("*/__init__.py")} == set(LAYERS)


def test_a_folder_imports_only_those_before_it():
    upward = [
        (module, other)
        for module, others in GRAPH.items()
        for other in others
        if layer_of(other) > layer_of(module)
    ]
    assert upward == []


def test_only_an_assignment_imports_the_kit():
    kit = LAYERS.index("rl")
    users = {module for module, others in GRAPH.items() if kit in map(layer_of, others)}
    assert {layer_of(module) for module in users} == {kit}


def test_no_module_imports_itself_by_way_of_others():
    order = graphlib.TopologicalSorter(GRAPH).static_order()  # It raises on a cycle.
    assert set(order) == MODULES.keys()


@pytest.mark.parametrize("layer", [layer for layer in LAYERS if layer != "rl"])
def test_the_engine_has_no_word_of_a_subject(layer):
    files = [
        path for path in (PACKAGE / layer).rglob("*") if path.is_file() and path.suffix != ".pyc"
    ]
    texts = {path.name: path.read_text("utf-8").replace('"policy_gradients"', "") for path in files}
    assert {name: found[0] for name, text in texts.items() if (found := SUBJECT.search(text))} == {}


def test_the_kit_has_no_word_of_the_bundled_assignment():
    own = re.compile(r"(?<![a-z])(tram|rover|custom_gradient|TabularAgent)(?![a-z])", re.IGNORECASE)
    assert [
        path for path in (PACKAGE / "rl").rglob("*.py") if own.search(path.read_text("utf-8"))
    ] == []


def test_the_example_uses_only_the_public_names_and_the_kit():
    used = set()
    for path in (ROOT / "examples").rglob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            used |= {node.module} if isinstance(node, ast.ImportFrom) and not node.level else set()
    inside = {module for module in used if module.startswith("rlgrade")}
    assert "rlgrade" in inside
    assert all(module == "rlgrade" or module.startswith("rlgrade.rl") for module in inside)
