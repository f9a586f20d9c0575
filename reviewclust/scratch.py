"""Places to write in until a file is complete."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO

from reviewclust.errors import InputError


@contextmanager
def scratch_folder(target: Path) -> Iterator[Path]:
    """A hidden folder beside the target. The commands clear those that killed runs leave."""
    target.parent.mkdir(parents=True, exist_ok=True)
    # `mkdtemp` would make it private, and on Windows a file stays so after it has moved out.
    folder = target.with_name(f".partial-{os.urandom(4).hex()}-{os.urandom(4).hex()}")
    folder.mkdir()
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


@contextmanager
def replacing(path: Path) -> Iterator[IO[bytes]]:
    """A stream whose content replaces the file if all goes well."""
    target = path.resolve()
    if target.exists() and not target.is_file():
        raise InputError(f"Cannot write {path}: it is a folder or a device. Name a file.")
    try:
        with scratch_folder(target) as folder:
            temporary = folder / "content"
            with temporary.open("xb") as stream:
                if target.exists():
                    temporary.chmod(target.stat().st_mode)
                yield stream
            temporary.replace(target)
    except OSError as error:
        raise InputError(
            f"Cannot write {path}: {error.strerror or error}. "
            "Close it if it is open, check the disk's free space, or write elsewhere."
        ) from error
