"""Packing files into a sealed zip."""

import io
import stat
import time
import zipfile
from collections.abc import Mapping

from rlgrade.common import outputs


def zipped(files: Mapping[str, bytes], label: str = "", dated: bool = True) -> bytes:
    """Zip files by their paths. The zip's comment is the label, and then the seal.

    Unless they are `dated`, the same files always give the same bytes.
    """
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w") as archive:
        archive.comment = (label + outputs.BLANK_SEAL).encode()
        for name, content in sorted(files.items()):
            entry = zipfile.ZipInfo(name, time.localtime()[:6]) if dated else zipfile.ZipInfo(name)
            entry.create_system = 3  # Unix, so that the mode counts even if built on Windows.
            mode = 0o755 if content.startswith(b"#!") else 0o644
            entry.external_attr = (stat.S_IFREG | mode) << 16
            archive.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return outputs.sealed(stream.getvalue())
