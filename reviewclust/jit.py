"""Compile inner loops."""

import sys
from collections.abc import Callable
from contextlib import suppress
from functools import cache, wraps
from traceback import walk_tb
from typing import Any, TypeVar, cast

import numpy as np

Function = TypeVar("Function", bound=Callable[..., Any])

# The interpreter gets through about this many turns of a loop in the time that Numba takes to load.
MOST_TURNS_INTERPRETED = 300_000

# Numba tests every signed index for a minus, and takes an unsigned one plus a plain 1 for signed.
ONE = np.uint64(1)

_turns_asked = 0


def jit(function: Function, in_order: bool = False) -> Function:
    """Compile on first use, releasing the GIL so that folds can share arrays across threads.

    Sums may be rearranged for speed, unless they are wanted `in_order`. A cache that cannot be read or
    written is a cache miss. The loop must call no other compiled function.
    """
    import numba

    fastmath = False if in_order else {"reassoc", "contract"}
    options: dict[str, Any] = {"nogil": True, "error_model": "numpy", "fastmath": fastmath}
    try:
        kernel = numba.njit(function, cache=True, **options)
    except RuntimeError:  # a read-only install with no writable cache folder
        kernel = numba.njit(function, **options)

    @wraps(function)
    def run(*arguments: Any) -> Any:
        nonlocal kernel
        try:
            return kernel(*arguments)
        except Exception as error:  # a damaged pickle can raise anything
            # An error that did not pass through Numba's Python is the loop's own, and it must not run twice.
            modules = (frame.f_globals.get("__name__", "") for frame, _ in walk_tb(error.__traceback__))
            if not any(module.startswith("numba.") for module in modules):
                raise
        with suppress(OSError, RuntimeError):
            numba.njit(function, cache=True).recompile()  # empties the cache, for the next run to fill
        kernel = numba.njit(function, **options)
        return kernel(*arguments)

    return cast(Function, run)


def jit_if_worthwhile(function: Function) -> Function:
    """For a loop over its first argument that prediction needs. A few reviews are not worth loading Numba for.

    The interpreter gives the very same answer.
    """
    compiled = cache(lambda: jit(function, in_order=True))

    @wraps(function)
    def run(*arguments: Any) -> Any:
        if _is_worthwhile(len(arguments[0])):
            return compiled()(*arguments)
        with np.errstate(over="ignore"):  # hashes overflow by design
            return function(*arguments)

    return cast(Function, run)


def _is_worthwhile(turns: int) -> bool:
    global _turns_asked
    _turns_asked += turns
    # A loop over a batch's bytes is followed by others that take about twice as many turns again.
    return _turns_asked + 2 * turns > MOST_TURNS_INTERPRETED or "numba" in sys.modules
