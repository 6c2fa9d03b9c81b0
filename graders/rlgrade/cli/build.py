"""`rlgrade build`: handout.zip for students, and autograder.zip for Gradescope."""

import io
import stat
import time
import zipfile
from datetime import datetime, timedelta
from pathlib import Path

import click

from rlgrade.common import outputs
from rlgrade.common.errors import CommandError
from rlgrade.result.grading import in_threads
from rlgrade.key.key import open_key
from rlgrade.common.locations import BUNDLE
from rlgrade.common.parallel import cores
from rlgrade.result.selection import given_files
from rlgrade.spec.settings import Settings
from rlgrade.key.cache import secret_seed
from rlgrade.build.contents import SECTIONS, Files, autograder_files, handout_files
from rlgrade.build.leaks import find_leaks
from rlgrade.cli.staff_options import config_option
from rlgrade.common.text import listing

MAX_LEAKS = 20  # A stray copy of one solution is dozens of them.


@click.command()
@click.option(
    "--out",
    metavar="DIR",
    required=True,
    type=click.Path(file_okay=False, path_type=Path),
    help="The folder for the two zips.",
)
@config_option
def build(out: Path, settings: Settings) -> None:
    """Write handout.zip, for students, and autograder.zip, for Gradescope."""
    if BUNDLE.is_dir():
        raise CommandError("This copy of rlgrade was itself built. Build from a clone instead.")
    handout_path, autograder_path = out / "handout.zip", out / "autograder.zip"
    for path in (handout_path, autograder_path):
        outputs.check_output(path, _is_own_zip)
    seed = secret_seed(settings.seed)
    key = open_key(seed)
    in_threads(
        lambda part: [key.locate(part, section) for section in SECTIONS],
        list(settings.points),
        cores(),
    )
    handout, autograder = handout_files(settings, key), autograder_files(settings, key)
    if leaks := find_leaks(handout, settings, key, seed):
        more = [f"… and {len(leaks) - MAX_LEAKS} more."] if len(leaks) > MAX_LEAKS else []
        heading = "Nothing was written, since the handout would give away secrets:"
        raise CommandError("\n  ".join([heading, *leaks[:MAX_LEAKS], *more]))
    zips = {handout_path: _zipped(handout), autograder_path: _zipped(autograder)}
    outputs.write_outputs(zips, _is_own_zip)

    click.echo(f"Assigned, for {sum(settings.points.values()):g} points: ", nl=False)
    click.echo(f"{listing(list(settings.points))}.")
    if given := list(given_files(settings)):
        click.echo(f"Given with their solutions, since those parts need them: {listing(given)}.")
    click.echo(f"Wrote {handout_path}, for students.")
    click.echo(f"Wrote {autograder_path}, for Gradescope. It holds the solutions.")


def _zipped(files: Files) -> bytes:
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.comment = outputs.BLANK_SEAL.encode()
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name, time.localtime()[:6])
            entry.create_system = 3  # Unix, so that the mode counts even if built on Windows.
            mode = 0o755 if content.startswith(b"#!") else 0o644
            entry.external_attr = (stat.S_IFREG | mode) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return outputs.sealed(stream.getvalue())


def _is_own_zip(data: bytes) -> bool:
    try:
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            names, comment = archive.namelist(), archive.comment
            times = [datetime(*entry.date_time) for entry in archive.infolist()]
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False
    if comment:
        return outputs.is_intact(data)
    # The first release set no seal. It wrote its files in order, and all at once.
    return (
        "rlgrade/bundle/course.toml" in names
        and names == sorted(names)
        and max(times) - min(times) < timedelta(seconds=30)
    )
