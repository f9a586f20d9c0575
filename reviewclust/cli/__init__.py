"""The command line: arguments, progress and messages."""

import io
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from reviewclust.cli.messages import with_flags
from reviewclust.errors import InputError


def main(arguments: Sequence[str] | None = None) -> None:
    """Run as a program of its own; this changes settings of the whole process."""
    # Our threads already fill the cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a legacy terminal cannot show every term
        sys.stdout.reconfigure(errors="replace")
    # Being told to stop cleans up as Ctrl-C does.
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    arguments = sys.argv[1:] if arguments is None else arguments
    from reviewclust.cli.app import app

    with friendly_errors():
        app(list(arguments), prog_name="reviewclust", obj=list(arguments))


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


def _fail(message: str) -> None:
    print(f"Error: {message}", file=sys.stderr)
    sys.exit(1)
