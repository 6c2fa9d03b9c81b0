"""Packing files into a sealed zip, and knowing such a zip again."""

import io
import stat
import time
import zipfile
from datetime import datetime, timedelta

from rlgrade.build.files import Files
from rlgrade.common import outputs


def zipped(files: Files) -> bytes:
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


def is_own_zip(data: bytes) -> bool:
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
