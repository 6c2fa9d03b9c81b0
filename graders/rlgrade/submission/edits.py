"""Which names an edit of a submission can affect."""

import ast

from rlgrade.spec.check import part_of, parts_of, short
from rlgrade.submission import imports
from rlgrade.submission.effects import defined
from rlgrade.submission.source import UNREADABLE
from rlgrade.submission.uses import Uses


def affected(
    before: dict[str, bytes], after: dict[str, bytes], passed: dict[str, bool]
) -> list[str]:
    """List the names whose verdict an edit may change, given whether each one passed."""
    stale = set()
    for path in before.keys() | after.keys():
        if before.get(path) == after.get(path):
            continue
        module = imports.top_module_at(path)
        importers = {
            part: modules
            for part in parts_of(passed)
            if module in (modules := imports.imported(before | after, part))
            or not path.endswith(".py")
        }
        edited = _edited(before.get(path), after.get(path)) if path == f"{module}.py" else None
        involved = set().union(*importers.values())
        uses = Uses({p: s for p, s in after.items() if imports.top_module_at(p) in involved})
        for name in (name for name in passed if part_of(name) in importers):
            reached = {each for home, each in uses.reached(name) if home == module} | {short(name)}
            # A failure is always run again, since it quotes line numbers.
            if edited is None or not passed[name] or edited & reached:
                stale.add(name)
    return [name for name in passed if name in stale]


def _edited(before: bytes | None, after: bytes | None) -> set[str] | None:
    """Name the definitions in which a function's body changed, or None if anything else did."""
    if before is None or after is None:
        return None
    try:
        old, new = ast.parse(before).body, ast.parse(after).body
        compile(after, "", "exec")
    except UNREADABLE:
        return None
    dumps = {ast.dump(statement) for statement in old}
    edited = {name for each in new if ast.dump(each) not in dumps for name in defined(each)}
    for node in [node for statement in old + new for node in ast.walk(statement)]:
        if isinstance(node, ast.FunctionDef):
            node.body = []
    if list(map(ast.dump, old)) != list(map(ast.dump, new)):
        return None
    # What is left runs on import. If it makes a call, that may reach an edited function.
    calls = (
        node for statement in new for node in ast.walk(statement) if isinstance(node, ast.Call)
    )
    return None if any(calls) else edited
