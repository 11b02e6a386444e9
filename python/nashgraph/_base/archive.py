"""NumPy archives with a JSON header, written atomically and read with suspicion."""

import json
import os
import stat
import zipfile
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

type FilePath = "str | os.PathLike[str]"


def write(path: FilePath, header: dict[str, Any], arrays: dict[str, Any]) -> None:
    """Replace the file in one step, keeping its permissions and, where allowed, its owner."""
    text = np.array(json.dumps(header).encode("ascii"))
    final = Path(os.path.realpath(path))
    if not final.parent.is_dir():
        raise FileNotFoundError(f"cannot save to {path}: the folder {final.parent} does not exist")
    old = final.stat() if final.exists() else None
    if old and not stat.S_ISREG(old.st_mode):
        raise ValueError(f"cannot save to {path}: it is a folder, a pipe or a device, not a file")
    draft = final.with_name(f".nashgraph-{os.urandom(8).hex()}.tmp")
    try:
        with draft.open("xb") as file:
            if old:
                for owner in ((old.st_uid, -1), (-1, old.st_gid)) if hasattr(os, "chown") else ():
                    with suppress(OSError):
                        os.chown(draft, *owner)
                draft.chmod(old.st_mode)
            np.savez(file, header=text, **arrays)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(final)
    finally:
        draft.unlink(missing_ok=True)


class Archive:
    def __init__(self, members: zipfile.ZipFile, file_size: int) -> None:
        self._members, self._file_size = members, file_size
        self.header = json.loads(self.array("header", "S", 0).item())

    def array(self, name: str, kinds: str, ndim: int | None = None) -> Any:
        """Read an array whose type is one of these kinds of NumPy's."""
        with self._members.open(f"{name}.npy") as member:
            np.lib.format.read_magic(member)
            shape, _, dtype = np.lib.format.read_array_header_1_0(member)
            if dtype.kind not in kinds or ndim not in (None, len(shape)):
                raise ValueError(f"{name} has type {dtype} and shape {shape}")
            if np.prod(shape, dtype=float) * dtype.itemsize > self._file_size:
                raise ValueError(f"{name} claims shape {shape}, which is more than the file holds")
            member.seek(0)
            array = np.lib.format.read_array(member, allow_pickle=False)
            if member.read(1):  # The checksum is tested only at a member's end.
                raise ValueError(f"{name} is damaged: it is longer than its header says")
            return array.astype(dtype.newbyteorder("="), copy=False)


def read[Content](
    path: FilePath, kind: str, version: int, build: Callable[[Archive], Content]
) -> Content:
    """Open an archive of the format "nashgraph.<kind>", and build what it holds."""
    with open(path, "rb") as file:
        try:
            with zipfile.ZipFile(file) as members:
                archive = Archive(members, os.fstat(file.fileno()).st_size)
                if archive.header["format"] != f"nashgraph.{kind}":
                    raise ValueError(f"its format is {archive.header['format']!r}")
                if archive.header["version"] not in range(1, version + 1):
                    raise ValueError(
                        f"it has format version {archive.header['version']!r}, and this release "
                        f"reads up to version {version}; upgrade nashgraph to open a newer file"
                    )
                return build(archive)
        except MemoryError, ImportError:
            raise
        except Exception as error:  # Damage can surface as almost any error of the parsers.
            raise ValueError(
                f"{path} is not a readable nashgraph {kind.lower()}: {error}"
            ) from error
