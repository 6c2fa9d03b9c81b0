"""results/ID.json: what a run keeps, so that the next one can go on from it or regrade.

The file is Gradescope's results.json with what staff need added, such as a history and repairs. No
other module reads its contents: they get a `Grade`.
"""

import hashlib
import json
import re
from contextlib import suppress
from dataclasses import asdict, replace
from functools import lru_cache
from itertools import count
from pathlib import Path
from typing import Any

from rlgrade.classroom.adjustments.adjustment import Adjustment
from rlgrade.classroom.history import Grade, Inputs, Move
from rlgrade.classroom.stored_text import Json, stored_json, stored_text
from rlgrade.common.errors import CommandError
from rlgrade.common.outputs import check_output, digest, replacing
from rlgrade.result.basis import Basis
from rlgrade.result.results import Report, Result
from rlgrade.spec.repair import Repair
from rlgrade.submission.reading import Submission
from rlgrade.view.gradescope import EXTRA_MARK

FORMAT = 1
RESULT = re.compile(rb'"extra_data": {\s*"format": ')  # In a result of any format, even if edited.


class Damaged(Exception):
    """A results file is not as `save` left it."""


def digest_of(submission: Submission) -> str:
    files = {name: hashlib.sha256(data).hexdigest() for name, data in submission.files.items()}
    described = json.dumps([files, submission.problems, submission.notes], sort_keys=True)
    return hashlib.sha256(described.encode()).hexdigest()


def digest_of_unread(submission: Submission) -> str:
    """Digest what else a report may tell of a submission: the work that was not graded."""
    passed_over = {part: files for part, files in submission.passed_over.items() if files}
    if not (passed_over or submission.undefined):
        return ""
    return digest(json.dumps([passed_over, submission.undefined], sort_keys=True).encode())


def results_path(out: Path, name: str) -> Path:
    return out / "results" / f"{name}.json"


def results_names(out: Path) -> list[str]:
    return sorted(path.stem for path in out.glob("results/*.json"))


def load(path: Path) -> Grade | None:
    """Return an earlier run's grade, if there is one."""
    try:
        stored = json.loads(path.read_bytes())
        check_format(path, stored["extra_data"]["format"], FORMAT)
        if stored["extra_data"]["checksum"] != _checksum(stored):
            raise Damaged
        return _grade(stored)
    except FileNotFoundError:
        return None
    except (ValueError, KeyError, TypeError):
        raise Damaged from None


def load_if_whole(out: Path, name: str) -> Grade | None:
    """Return an earlier run's grade, unless its file is missing or damaged."""
    with suppress(Damaged):
        return load(results_path(out, name))
    return None


def save(path: Path, grade: Grade) -> None:
    """Write a grade. Its moves go into the same file, so that no kill can part the two."""
    stored = stored_json(grade.report, grade.inputs.settings["visibility"])
    stored["extra_data"] = {
        "format": FORMAT,
        "inputs": {key: value for key, value in vars(grade.inputs).items() if value},
        "moved": grade.moved,
        "moves": list(map(_move_json, grade.moves)),
        "flags": grade.report.flags,
    }
    if grade.adjustments:
        stored["extra_data"]["adjustments"] = list(map(vars, grade.adjustments))
    if repairs := grade.report.repairs:
        stored["extra_data"]["repairs"] = {name: _repair_json(repairs[name]) for name in repairs}
    if basis := grade.report.basis:
        stored["extra_data"]["basis"] = vars(basis)
    stored["extra_data"]["checksum"] = _checksum(stored)
    with replacing(path) as file:
        file.write(stored_text(stored, grade.report).encode())


def check_format(path: Path, version: object, known: int) -> None:
    if version != known:
        raise CommandError(
            f"{path} is in format {version}, and this rlgrade reads format {known}."
            " Choose another --out."
        )


def check_name_is_free(path: Path) -> None:
    """Refuse a file of the user's that lies where a new submission's result belongs."""
    check_output(path, lambda data: RESULT.search(data) is not None)


def set_aside(path: Path) -> Path:
    """Give a damaged result a name that no other file has."""
    aside, numbers = path.with_suffix(".damaged"), count(2)
    while aside.exists():
        aside = path.with_suffix(f".damaged-{next(numbers)}")
    return path.rename(aside)


def _checksum(stored: Json) -> str:
    extra = {key: value for key, value in stored["extra_data"].items() if key != "checksum"}
    return digest(json.dumps(stored | {"extra_data": extra}, sort_keys=True).encode())


def _grade(stored: Json) -> Grade:
    extra = stored["extra_data"]
    report = Report(
        results=list(map(_result, stored["tests"])),
        notes=stored["output"].splitlines(),
        leaderboard={each["name"]: each["value"] for each in stored["leaderboard"]},
        seconds=stored["execution_time"],
        flags=extra.get("flags", []),  # The first release stored none.
        basis=Basis(**extra["basis"]) if "basis" in extra else None,
        repairs={name: Repair(**each) for name, each in extra.get("repairs", {}).items()},
    )
    moves = tuple(map(_move, extra["moves"]))
    moved = int(extra["moved"])  # The first release stored true or false.
    adjustments = tuple(Adjustment(**each) for each in extra.get("adjustments", []))
    return Grade(report, Inputs(**extra["inputs"]), moves, moved, adjustments)


def _result(test: Json) -> Result:
    facts = test["extra_data"]
    return _result_of(
        *(test["tags"][0], test["name"], test["output"], test["max_score"]),
        **facts | {"blamed": tuple(facts["blamed"])},
    )


@lru_cache(4096, typed=True)  # Most of a class's results are the same for many students.
def _result_of(
    name: str,
    title: str,
    output: str,
    points: float,
    extra_points: float | None = None,
    **facts: Any,
) -> Result:
    claim = title.removeprefix(f"{name}: ")
    result = Result(name=name, claim=claim, points=points, **facts)
    if extra_points is not None:
        claim = claim.removesuffix(EXTRA_MARK)
        result = replace(result, claim=claim, points=extra_points, is_extra=True)
    # The file has the whole output. The detail is what comes before the wording of the cause.
    if result.cause or result.line:
        output = output.removesuffix(result.output).removesuffix("\n\n")
    return replace(result, detail=output)


def _repair_json(repair: Repair) -> Json:
    return {key: getattr(repair, key) for key in ("path", "line", "before", "after", "change")}


def _move(stored: Json) -> Move:
    who = tuple(stored["who"]) if "who" in stored else None
    checks = tuple(stored["checks"])
    return Move(stored["when"], stored["before"], stored["after"], stored["why"], checks, who)


def _move_json(move: Move) -> Json:
    return {key: value for key, value in asdict(move).items() if value is not None}
