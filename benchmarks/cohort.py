"""Classes of distinct, model-written submissions."""

import random
from pathlib import Path

from rlgrade.author.catalogue import StaleMistake, load_mistakes
from rlgrade.common.locations import DEFAULT_ASSIGNMENT
from rlgrade.spec.manifest import read_manifest

MANIFEST = read_manifest(DEFAULT_ASSIGNMENT)
assert MANIFEST.template and MANIFEST.sample
REFERENCE, SOLUTIONS = MANIFEST.reference, MANIFEST.solutions
TEMPLATE: Path = MANIFEST.template
SAMPLE: Path = MANIFEST.sample
# Each replaces mean_estimation.true_mean, or breaks its file.
FAULTS = [
    "def true_mean(weights, points):\n    while True: pass",
    "def true_mean(weights, points):\n    import os; os._exit(0)",
    "def true_mean(weights, points):\n    raise SystemExit",
    "def true_mean(weights, points):\n    import ctypes; ctypes.string_at(0)",
    "def true_mean(weights, points):\n    return input()",
    "def true_mean(weights, points):\n    print('x' * 10**7)",
    "def true_mean(weights, points):\n    return [bytearray(10**7) for _ in iter(int, 1)]",
    "def true_mean(weights, points):\n    return true_mean(weights, points)",
    "def true_mean(weights, points):\n    return float('nan')",
    "def true_mean(weights, points):\n    return undefined",
    "def broken(:",
]


def files_of(folder: Path) -> dict[str, str]:
    own = [path for path in folder.glob("*.py") if path.name not in MANIFEST.given]
    return {path.name: path.read_text("utf-8") for path in own}


def mixed(rng: random.Random) -> dict[str, str]:
    """Draw a right submission in some style, or one with mistakes, unwritten parts or a fault."""
    kind = rng.random()
    if kind < 0.3:
        return files_of(SOLUTIONS / rng.choice(["plain", "plain", "loops", "vectors"]))
    files = files_of(REFERENCE)
    for part in rng.sample(MANIFEST.parts, rng.randint(1, 3)):
        mistake = rng.choice(load_mistakes(MANIFEST, part))
        try:
            files[f"{part}.py"] = mistake.apply(files[f"{part}.py"])
        except StaleMistake:
            continue
    if kind > 0.9:
        part = rng.choice(MANIFEST.parts)
        files[f"{part}.py"] = files_of(TEMPLATE)[f"{part}.py"]
    elif kind > 0.84:
        files["mean_estimation.py"] += f"\n\n{rng.choice(FAULTS)}\n"
    return files


def write_mistaken(folder: Path, seed: int) -> Path:
    """Write the reference with a known mistake in three torch names, and in one other."""
    rng, files = random.Random(seed), files_of(REFERENCE)
    for with_torch, count in [(True, 3), (False, 1)]:
        parts = [part for part in MANIFEST.parts if bool(MANIFEST.needs[part]) == with_torch]
        known = [mistake for part in parts for mistake in load_mistakes(MANIFEST, part)]
        for where in rng.sample(sorted({mistake.where for mistake in known}), count):
            mistake = rng.choice([each for each in known if each.where == where])
            file = f"{mistake.part}.py"
            files[file] = mistake.apply(files[file])
    folder.mkdir()
    for file, source in files.items():
        (folder / file).write_text(source, "utf-8")
    return folder


def write_class(folder: Path, size: int, solution: Path | None = None, seed: int = 0) -> Path:
    """Write copies of a solution, or else a mixed class. No two have a file in common."""
    rng = random.Random(seed)
    for number in range(size):
        home = folder / f"student-{number:04}"
        home.mkdir(parents=True)
        for name, source in (files_of(solution) if solution else mixed(rng)).items():
            (home / name).write_text(f"{source}\nSERIAL = {number}\n", "utf-8")
    return folder
