"""Clear the hidden folders that killed runs leave, since those may hold review text.

Every run holds a shared lock on the folder that it writes in, and the system drops a dead run's. So whoever
gets the lock alone knows that no hidden folder there is in use.
"""

import os
import re
import shutil
import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path

from reviewclust.cli.results import RESULT_FILES
from reviewclust.tables import STANDARD_STREAM

PREFIX = ".partial-"
_OUR_NAME = re.compile(r"\.partial-[0-9a-f]{8}-[0-9a-f]{8}")
_OUR_PIECE = re.compile(r"\d+\.arrow|\.partial-.*|\..*\.partial")
# Where folders cannot be locked, a hidden one is dead once nothing in it has changed for this long.
IDLE_SECONDS = 3600
LOCK_TRIES, SECONDS_BETWEEN_TRIES = 40, 0.05


def writing_beside(file: Path) -> AbstractContextManager[None]:
    return nullcontext() if file == STANDARD_STREAM else writing_in(file.resolve().parent)


@contextmanager
def writing_in(folder: Path) -> Iterator[None]:
    """Clear what dead runs left in the folder, and keep other runs from clearing this one's work."""
    with ExitStack() as stack:
        try:
            folder.mkdir(parents=True, exist_ok=True)
            descriptor = os.open(folder, os.O_RDONLY)
            stack.callback(os.close, descriptor)
            if _lock(descriptor, alone=True):
                _clear(folder, idle_seconds=None)
            # Another run holds it alone only while it clears.
            for _ in range(LOCK_TRIES):
                if _lock(descriptor, alone=False):
                    break
                time.sleep(SECONDS_BETWEEN_TRIES)
        except OSError:
            _clear(folder, IDLE_SECONDS)
        yield


def _lock(descriptor: int, alone: bool) -> bool:
    if sys.platform == "win32":
        raise OSError("Windows cannot lock a folder")
    import fcntl

    with suppress(BlockingIOError):
        fcntl.flock(descriptor, (fcntl.LOCK_EX if alone else fcntl.LOCK_SH) | fcntl.LOCK_NB)
        return True
    return False


def _clear(folder: Path, idle_seconds: float | None) -> None:
    with suppress(OSError):
        for hidden in folder.glob(PREFIX + "*"):
            with suppress(OSError):
                if _is_ours(hidden) and (idle_seconds is None or _idle_seconds(hidden) > idle_seconds):
                    shutil.rmtree(hidden)


def _is_ours(hidden: Path) -> bool:
    """By its name, or else by holding only what a run writes."""
    return bool(_OUR_NAME.fullmatch(hidden.name)) or all(
        path.name.removesuffix(".old") in RESULT_FILES or _OUR_PIECE.fullmatch(path.name)
        for path in hidden.iterdir()
    )


def _idle_seconds(hidden: Path) -> float:
    return time.time() - max(path.stat().st_mtime for path in (hidden, *hidden.rglob("*")))
