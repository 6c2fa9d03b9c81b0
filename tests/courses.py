"""A course on which the tests run `rlgrade grade-class`. It assigns one part, for 6 points."""

import subprocess
import sys
import time
from unittest import mock

import psutil
from click.testing import CliRunner

from classes import read_csv, write, zipped
from rlgrade.classroom.store import digest_of
from rlgrade.cli.grade_class import grade_class
from rlgrade.common import processes
from rlgrade.result.grader import Grader
from tiny import REFERENCE, TINY

RIGHT = (REFERENCE / "sums.py").read_bytes()
# Each of these two fails one of the part's three checks. Only the first is in the catalogue.
KNOWN = RIGHT.replace(b"value + fade * carried", b"fade * value + carried")
UNKNOWN = RIGHT.replace(b"return sums", b"return sums + 73.25")
# It holds up each worker for a moment, so that a kill lands in the middle of the class.
SLOW = (
    RIGHT
    + b"""
import time
quick_total, naps = total, [0.3]
def total(values):
    time.sleep(naps.pop() if naps else 0)
    return quick_total(values)
"""
)
BROKEN = b"def ("
GRADEBOOK = """\
Student,ID,SIS Login ID,Section,Homework 1 (555),Homework 2 (556),Current Score
,,,,Manual Posting,,
    Points Possible,,,,10.00,20.00,(read only)
"One, Student",101,one,A,,,
"Two, Student",102,two,A,,,
"Three, Student",103,three,A,,,
"Four, Student",104,four,A,EX,,
"""


def moodle_export(**folders):
    """Make an export from Name_id=source."""
    return {f"{name}_assignsubmission_file/sums.py": code for name, code in folders.items()}


class Course:
    """An assignment, an export, a settings file and an output folder."""

    def __init__(self, folder):
        self.export = folder / "class"
        self.out = folder / "out"
        self.config = folder / "course.toml"
        self.assignment = TINY
        self.set_points(6)

    def set_points(self, points):
        self.config.write_text(f'parts = ["sums"]\n[points]\nsums = {points}\n')

    def hand_in(self, **sources):
        write(self.export, {f"{name}/sums.py": source for name, source in sources.items()})

    def download(self, files, name="class.zip"):
        self.export = self.export.with_name(name)
        self.export.write_bytes(zipped(files))

    def save(self, name, text):
        """Save a file beside the export, and return its path."""
        return write(self.export.parent, {name: text.encode()}) / name

    def worksheet(self, *rows):
        """Return the option for a worksheet, from rows of "id,name,group,status,grade"."""
        lines = "".join(f"Participant {row},6\n" for row in rows)
        header = "Identifier,Full name,Group,Status,Grade,Maximum grade\n"
        return "--worksheet", self.save("sheet.csv", header + lines)

    def arguments(self, *more):
        more += () if sys.platform == "linux" else ("--no-sandbox",)
        config = ["--config", self.config] if self.config else []
        assignment = ["--assignment", self.assignment] if self.assignment else []
        return [*map(str, [self.export, "--out", self.out, *assignment, *config, *more])]

    def command(self, *more):
        return [sys.executable, "-m", "rlgrade", "grade-class", *self.arguments(*more)]

    def run(self, *more, code=0):
        done = subprocess.run(self.command(*more), capture_output=True, encoding="utf-8")
        assert done.returncode == code, done.stdout + done.stderr
        return done.stdout + done.stderr

    def files(self):
        return {path: path.read_bytes() for path in self.out.rglob("*") if path.is_file()}

    def written(self):
        return {path.name: path.stat().st_mtime_ns for path in self.out.glob("results/*.json")}

    def kill_half_way(self):
        """Kill a run once it has written a result, and return the results that it wrote."""
        before = self.written().items()
        process = psutil.Popen(self.command("--jobs", 2), stdout=subprocess.DEVNULL)
        while self.written().items() <= before:
            assert process.poll() is None
            time.sleep(0.01)
        family = process.children(recursive=True)
        process.kill()
        process.wait()
        deadline = time.monotonic() + 10
        while any(map(is_alive, family)) and time.monotonic() < deadline:
            time.sleep(0.05)
        assert family and not list(filter(is_alive, family))
        return self.written().items() - before

    def grades(self, *columns):
        rows = read_csv(self.out / "grades.csv")
        return {row["name"]: tuple(row[column] for column in columns) for row in rows}

    def canvas(self):
        return {row["ID"]: [*row.values()][3] for row in read_csv(self.out / "canvas.csv")[1:]}

    def moodle(self):
        return [row["Grade"] for row in read_csv(self.out / "moodle.csv")]

    def report(self):
        return (self.out / "report.html").read_text(encoding="utf-8")


class QuickCourse(Course):
    """A course that runs the command in this process, and grades equal submissions only once."""

    reports = {}

    def run(self, *more, code=0):
        grade = Grader.grade

        def grade_once(grader, submission, **options):
            key = (grader.version, repr(grader.settings.public), digest_of(submission))
            if key not in self.reports:
                self.reports[key] = grade(grader, submission, **options)
            return self.reports[key]

        with (
            mock.patch.multiple(Grader, grade=grade_once, warm_up=lambda _grader: None),
            mock.patch.object(processes, "CAN_FORK", False),  # A fork would forget its reports.
        ):
            arguments = self.arguments("--jobs", 1, *more)
            done = CliRunner().invoke(grade_class, arguments, catch_exceptions=False)
        assert done.exit_code == code, done.output
        return done.output


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
