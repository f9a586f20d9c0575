"""The command line: arguments, progress and messages."""

import atexit
import gc
import io
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import NoReturn

import click

from reviewclust.cli.terminal import printable, with_flags
from reviewclust.errors import InputError

INTERRUPTED = 130
NEW_OBJECTS_PER_COLLECTION = 1_000_000
SECONDS_A_TURN = 0.0002


def main(arguments: Sequence[str] | None = None) -> NoReturn:
    """Run as a program of its own; this changes settings of the whole process."""
    # Our threads already fill the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # A pool of Arrow's own would hold on to memory that NumPy could use.
    os.environ.setdefault("ARROW_DEFAULT_MEMORY_POOL", "system")
    # Most objects are made by imports and live to the end, so searching them for cycles only costs time.
    gc.set_threshold(NEW_OBJECTS_PER_COLLECTION)
    # A thread that comes back from a compiled loop should not wait long for one that runs Python.
    sys.setswitchinterval(SECONDS_A_TURN)
    atexit.register(gc.freeze)
    if isinstance(sys.stdout, io.TextIOWrapper):  # a legacy terminal cannot show every term
        sys.stdout.reconfigure(errors="replace")
    # Being told to stop cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    arguments = list(sys.argv[1:] if arguments is None else arguments)
    from reviewclust.cli.app import app

    with friendly_errors():
        try:
            app(arguments, prog_name="reviewclust", obj=list(arguments), standalone_mode=False)
        except click.ClickException as misuse:
            misuse.show()
            sys.exit(misuse.exit_code)
        except click.Abort as abort:
            # click takes any EOFError for Ctrl-D at a prompt, and we have no prompts.
            if isinstance(abort.__cause__, EOFError):
                _fail(f"A file ended too soon ({abort.__cause__}). Check that the files are complete.")
            sys.exit(INTERRUPTED)
    sys.exit(0)


@contextmanager
def friendly_errors() -> Iterator[None]:
    """End with one message and no traceback if the fault is in the input or the machine."""
    try:
        yield
    except InputError as error:
        _fail(with_flags(str(error)))
    except OSError as error:
        _fail(
            f"{error.filename or 'A file could not be used'}: {error.strerror or error}. "
            "Check the path, its permissions and the disk's free space."
        )
    except MemoryError:
        _fail("Out of memory. Use fewer reviews, --no-pairs or --no-baselines, or a cluster (--scheduler).")


def _fail(message: str) -> NoReturn:
    print(f"Error: {printable(message)}", file=sys.stderr)
    sys.exit(1)
