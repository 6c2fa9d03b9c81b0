"""Knowing a zip that `rlgrade build` wrote."""

import io
import zipfile
from datetime import datetime, timedelta

from rlgrade.common import outputs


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
