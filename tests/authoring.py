"""Writing an assignment of one part, `work`, from a few strings."""

import textwrap

from support import graded

HEADING = "import numpy as np\nfrom rlgrade import Part, ref\npart = Part('work')\n"


def write(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(textwrap.dedent(text), "utf-8")
    return folder


def assignment(tmp_path, reference, checks, probes="", **others):
    files = {
        "assignment.toml": 'title = "Work"\nrequires = ["numpy"]\n[parts]\nwork = { points = 100 }',
        "reference/work.py": reference,
        "checks/work.py": HEADING + "from ..probes.work import *\n" + textwrap.dedent(checks),
        "probes/work.py": probes,
    }
    return write(tmp_path / "assignment", files | others)


def grade(folder, source):
    """Grade a submission whose work.py is this source."""
    return graded(write(folder.parent / "submission", {"work.py": source}), "--assignment", folder)
