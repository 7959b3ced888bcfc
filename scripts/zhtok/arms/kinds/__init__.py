"""The kinds of arm, a module each. A module here is found by its name, and defines:

    class Options(ArmOptions)      its keys in the config
    train(options, corpus)         -> Vocabulary
    encoder(vocabulary)            -> Encoder
    huggingface(vocabulary)        -> tokenizer.json, if that format can express the arm

The Snakefile imports these modules where only Snakemake is installed, so they import NumPy and
the kernels inside their functions.
"""

import importlib
import pkgutil
from types import ModuleType
from typing import Any

from zhtok.arms.options import ArmOptions
from zhtok.config import from_json

KINDS = tuple(module.name for module in pkgutil.iter_modules(__path__))


def kind_module(kind: str) -> ModuleType:
    return importlib.import_module(f"{__name__}.{kind}")


def options_of(kind: str, saved: dict[str, Any]) -> ArmOptions:
    return from_json(kind_module(kind).Options, saved)
