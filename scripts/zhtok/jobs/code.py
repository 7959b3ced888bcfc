"""A digest of the code that a file runs, so that an edit redoes just what depends on it."""

import re
from functools import cache
from pathlib import Path

from zhtok.files import digest_of

_PACKAGE = Path(__file__).parents[1]
_IMPORT = re.compile(r"^\s*from (zhtok[\w.]*) import (\([^)]*|.*)", re.MULTILINE)


@cache
def module_file(module: str) -> Path:
    path = _PACKAGE.joinpath(*module.split(".")[1:])
    return path / "__init__.py" if path.is_dir() else path.with_suffix(".py")


@cache
def _source(path: Path) -> tuple[str, list[Path]]:
    """A file's digest, and the package's files that it imports."""
    text = path.read_text("utf-8")
    imported = []
    for module, names in _IMPORT.findall(text):
        for name in re.findall(r"\w+", names.partition("#")[0]):
            submodule = module_file(f"{module}.{name}")
            is_module = name.islower() and submodule.exists()
            imported.append(submodule if is_module else module_file(module))
    return digest_of(text), list(dict.fromkeys(imported))


@cache
def code_digest(*starts: Path) -> str:
    """Covers these files, and all that they import from the package."""
    files = list(starts)
    for path in files:
        files += [imported for imported in _source(path)[1] if imported not in files]
    return digest_of(sorted(_source(path)[0] for path in files))
