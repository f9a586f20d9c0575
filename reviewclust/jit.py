"""Compile inner loops."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache, wraps
from threading import Lock
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# The interpreter gets through about this many turns of a loop in the time that Numba takes to load.
MOST_TURNS_INTERPRETED = 200_000

# Numba tests every signed index for a minus, and takes an unsigned one plus a plain 1 for signed.
ONE = np.uint64(1)

_turns_asked, _lock = 0, Lock()


def jit(function: Function, in_order: bool = False) -> Function:
    """Compile on first use, releasing the GIL so that folds can share arrays across threads.

    Sums may be rearranged for speed, unless they are wanted `in_order`.
    """
    import numba

    fastmath = False if in_order else {"reassoc", "contract"}
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": fastmath}
    try:
        return cast(Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # a read-only install with no writable cache folder
        return cast(Function, numba.njit(**options)(function))


def jit_if_worthwhile(function: Function) -> Function:
    """For a loop over its first argument that prediction needs. A few reviews are not worth loading Numba for.

    The interpreter gives the very same answer. The loop must call no other compiled function.
    """
    compiled = cache(lambda: _loading_lightly(jit(function, in_order=True)))

    @wraps(function)
    def run(*arguments: Any) -> Any:
        with _lock:
            kernel = compiled() if _is_worthwhile(len(arguments[0])) else None
        if kernel is not None:
            return kernel(*arguments)
        with np.errstate(over="ignore"):  # hashes overflow by design
            return function(*arguments)

    return cast(Function, run)


@contextmanager
def without_scipy() -> Iterator[None]:
    """For a command that needs none. Numba would import it just to see if it is there."""
    sys.modules.setdefault("scipy", cast(Any, None))
    try:
        yield
    finally:
        if sys.modules["scipy"] is None:
            del sys.modules["scipy"]


def _loading_lightly(kernel: Any) -> Any:
    """Before it opens its cache, Numba prepares all that compiling needs. A cached loop needs only its runtime.

    No public setting says so. Where these private names are missing, the loop just loads more slowly.
    """
    with suppress(AttributeError, ImportError):
        from numba.core.runtime import rtsys

        initialise, stored = rtsys.initialize, kernel._cache
        load, forgiving = stored._load_overload, stored._guard_against_spurious_io_errors

        def load_overload(signature: Any, context: Any) -> Any:
            initialise(context)
            with forgiving():
                return load(signature, context)

        stored.load_overload = load_overload
    return kernel


def _is_worthwhile(turns: int) -> bool:
    global _turns_asked
    _turns_asked += turns
    # A loop over a batch's bytes is followed by others that take about twice as many turns again.
    return _turns_asked + 2 * turns > MOST_TURNS_INTERPRETED or "numba" in sys.modules
