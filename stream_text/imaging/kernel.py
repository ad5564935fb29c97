"""The one way that this package compiles a function."""

from collections.abc import Callable
from functools import partial
from typing import Any, ParamSpec, TypeVar, cast

import numba
import numpy as np

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

unsigned = cast(Callable[[Any], int], np.uint64)
"""For an index in a kernel's inner loop: numba then skips its test for an index that counts from the end."""


def kernel(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Compile to serial machine code that frees the GIL; the pipeline's threads give the parallelism.

    Sums may be reordered, which lets them use vector instructions. numba's cache watches only the
    kernel's own file, so a kernel calls no kernel from another file.
    """
    compile_ = partial(numba.njit, nogil=True, error_model="numpy", fastmath={"reassoc", "contract", "nsz"})
    try:
        compiled = compile_(function, cache=True)
    except RuntimeError:  # neither the package nor the home folder is writable
        compiled = compile_(function)
    return cast(Callable[Arguments, Result], compiled)
