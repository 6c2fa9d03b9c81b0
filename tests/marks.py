"""Measures how often diff's listing marks the line of a planted mistake: python tests/marks.py.

Nothing is run, so only the comparison with the reference's code is measured.
"""

import ast
import difflib
from collections import Counter

from rlgrade.audit.mutants import _mutate
from rlgrade.author.catalogue import load_mistakes
from rlgrade.common.locations import DEFAULT_ASSIGNMENT
from rlgrade.diff.listing import listing_of
from rlgrade.key.opening import open_assignment
from rlgrade.spec.check import part_of, short
from rlgrade.submission.effects import Scope, bound_in
from rlgrade.submission.uses import Uses
from support import ROOT, SOLUTIONS

OUTCOMES = ["right", "absent", "wrong"]


def outcome(assignment, name, before, after):
    """Say whether every mark is on a line that was edited. A removed line is the reference's."""
    path = f"{part_of(name)}.py"
    old, new = ([line.strip() for line in e[path].decode().splitlines()] for e in (before, after))
    edits = [
        e for e in difflib.SequenceMatcher(None, old, new, False).get_opcodes() if e[0] != "equal"
    ]
    edited = {number + 1 for *_, start, end in edits for number in range(start, end)}
    raw_old, raw_new = before[path].splitlines(), after[path].splitlines()
    matcher = difflib.SequenceMatcher(None, raw_old, raw_new, False)
    for tag, _, _, start, end in matcher.get_opcodes():
        edited |= set(range(start + 1, end + 1)) if tag != "equal" else set()
    removes = len(new) - new.count("pass") < len(old) - old.count("pass")
    listing = listing_of(name, assignment, after, Uses(after), {})
    ours = {
        (each.source, line.number)
        for each, _ in listing.pairs
        for line in (each.lines if each else [])
        if line.marks
    }
    if not listing.legend:
        return "absent"
    is_right = ours <= {(path, number) for number in edited} if ours else removes
    return "right" if is_right else "wrong"


class Disguise(ast.NodeTransformer):
    """Renames each function's variables, drops its docstring, and adds or removes type hints."""

    def visit_FunctionDef(self, node):
        scopes = [each for each in ast.walk(node) if isinstance(each, Scope)]
        names = {name for scope in scopes for name in bound_in(scope)} - {"self"}
        for each in ast.walk(node):
            if isinstance(each, ast.Name) and each.id in names:
                each.id = f"my_{each.id}"
            elif isinstance(each, ast.arg) and each.arg in names:
                each.arg, each.annotation = f"my_{each.arg}", None
        node.returns = None
        node.body = node.body[1:] if ast.get_docstring(node) else node.body
        return self.generic_visit(node)

    def visit_AnnAssign(self, node):
        return ast.Assign([node.target], node.value) if node.value else node

    def visit_Assign(self, node):
        if [type(target) for target in node.targets] != [ast.Name]:
            return node
        return ast.AnnAssign(node.targets[0], ast.Name("object"), node.value, simple=1)


def written(tree):
    return ast.unparse(ast.fix_missing_locations(tree)).encode()


def catalogued(assignment, restyle=lambda source: source):
    """Yield each mistake's id and outcome."""
    for part in assignment.parts:
        path, files = f"{part}.py", assignment.reference_files
        before = files | {path: restyle(files[path])}
        for mistake in load_mistakes(assignment.manifest, part):
            after = files | {path: restyle(mistake.apply(files[path].decode()).encode())}
            yield mistake.id, outcome(assignment, mistake.names[0], before, after)


def disguised(source):
    return written(Disguise().visit(ast.parse(source)))


def planted(assignment, solution):
    """Yield the outcome of each mutant of a right solution's graded names."""
    files = {path.name: written(ast.parse(path.read_bytes())) for path in solution.glob("*.py")}
    for name in assignment.names:
        path = f"{part_of(name)}.py"
        tree = ast.parse(files[path])
        for node in [each for each in tree.body if getattr(each, "name", "") == short(name)]:
            for change in _mutate(node, []):
                after = files | {path: written(tree)}
                is_dropped = change.endswith("-> pass")
                if is_dropped:  # A dropped statement leaves no line.
                    lines = after[path].splitlines(keepends=True)
                    kept = b"".join(line for line in lines if line.strip() != b"pass")
                    after[path] = (
                        kept if not Uses({path: kept}).is_lost(part_of(name)) else after[path]
                    )
                yield f"{solution.name} {name}: {change}", outcome(assignment, name, files, after)


def main():
    bundled, control = map(open_assignment, [DEFAULT_ASSIGNMENT, ROOT / "examples" / "control"])
    trials = {
        "The catalogue": catalogued(bundled),
        "The same, renamed and with other hints": catalogued(bundled, disguised),
        "The catalogue of examples/control": catalogued(control),
        "Mutants of other solutions": (e for each in SOLUTIONS for e in planted(bundled, each)),
    }
    for title, trial in trials.items():
        outcomes = list(trial)
        counts = Counter(found for _, found in outcomes)
        print(f"{title}: " + ", ".join(f"{counts[each]} {each}" for each in OUTCOMES))
        for id, found in outcomes:
            if found == "wrong":
                print(f"  wrong: {id}")


if __name__ == "__main__":
    main()
