"""How kernels are compiled and cached."""

from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.runtime.nrt import rtsys

from zhtok.files import digest_of
from zhtok.jobs.code import code_digest

Function = TypeVar("Function", bound=Callable[..., Any])
_OPTIONS: dict[str, Any] = {"error_model": "numpy", "no_cfunc_wrapper": True}


# Casts. An unsigned index spares Numba its check for a negative one.
signed: Callable[[Any], int] = cast(Any, np.int64)
unsigned: Callable[[Any], int] = cast(Any, np.uint64)


class _SharedCache(FunctionCache):
    """Numba's cache, made safe for jobs on unlike nodes that share a file system.

    Numba numbers the entries of one index file, so two writers can file different code under
    one number. Here each source, signature and CPU has an index to itself.
    """

    def _select_file(self, signature: Any, codegen: Any) -> None:
        # Helpers and constants of other files are compiled in too.
        source = code_digest(Path(self._py_func.__code__.co_filename))
        variant = digest_of(source, str(signature), codegen.magic_tuple(), numba.__version__)
        name = f"{self._impl.filename_base}.{variant[:16]}"
        self._cache_file = IndexDataCacheFile(self._cache_path, name, source)

    def load_overload(self, signature: Any, context: Any) -> Any:
        self._select_file(signature, context.codegen())
        # Numba would set up its whole compiler here, which takes longer than most small jobs.
        rtsys.initialize(context)
        return self._load_overload(signature, context)

    def save_overload(self, signature: Any, compiled: Any) -> None:
        self._select_file(signature, compiled.codegen)
        super().save_overload(signature, compiled)


def _cached(function: Function, **options: Any) -> Function:
    dispatcher = numba.njit(**_OPTIONS, **options)(function)
    dispatcher._cache = _SharedCache(function)
    return cast(Function, dispatcher)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL, and is cached on disk."""
    return _cached(function, nogil=True)


def brief_kernel(function: Function) -> Function:
    """A kernel that is done in less time than it takes to release the GIL and get it back."""
    return _cached(function)


def helper(function: Function) -> Function:
    """Compile a part of a kernel. It cannot make arrays, and so needs no reference counting."""
    options: Any = _OPTIONS | {"_nrt": False, "forceinline": True, "no_cpython_wrapper": True}
    return cast(Function, numba.njit(**options)(function))


@kernel
def _copy(values: Any) -> Any:
    return values.copy()


def load_runtime() -> None:
    """Do what a process's first call to any kernel would."""
    _copy(np.zeros(1))
