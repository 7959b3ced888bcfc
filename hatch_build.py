"""Puts the workflow inside the package when a wheel is built, for `zhtok run`."""

from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

BUNDLED = ("Snakefile", "config", "envs", "profiles", "workflow", "scripts/*.py")


class Bundle(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version != "editable":
            for pattern in BUNDLED:
                for path in Path(self.root).glob(pattern):
                    target = f"zhtok/bundle/{path.relative_to(self.root)}"
                    build_data["force_include"][str(path)] = target
