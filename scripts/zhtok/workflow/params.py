"""Each job's input `params`: a file with its params, and a digest of its code and pins.

Snakemake goes by time stamps, and by records in `.snakemake/`, which people delete. This file is
written again only when its content changes, so a change is always a newer input.
"""

import os
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

from zhtok import layout
from zhtok.config import to_json
from zhtok.files import digest_of, file_digest, json_bytes, read_json, remove
from zhtok.jobs.code import code_digest, module_file
from zhtok.jobs.lists import is_whole
from zhtok.workflow.project import Project, refusing

_LOG_RULES = (
    "read_common", "count_ids", "number_ids", "pack_common", "convert_records", "summarize_records"
)  # fmt: skip


@cache
def _code(root: Path, rule_name: str, environment: str, kind: str | None) -> str:
    modules = [module_file(f"zhtok.arms.kinds.{kind}")] if kind else []
    pins = sorted((root / "envs").glob(f"{Path(environment).stem}.*"))
    code = code_digest(root / "scripts" / f"{rule_name}.py", *modules)
    return digest_of(code, list(map(file_digest, pins)))


def _is_complete(project: Project, outputs: list[str]) -> bool:
    """Whether the job's files in zhtok-work/, and those on its lists, are all there.

    Snakemake would not look into a list, nor make a missing file that only finished jobs read.
    """
    return all(
        os.path.exists(name)
        and (not name.endswith(".list") or is_whole(Path(name), project.digests))
        for name in outputs
        if name.startswith(f"{layout.WORK}/")
    )


@cache
def _stand_in(project: Project) -> str:
    """A dry run writes this one new file in place of the params of all jobs that must run."""
    return project.write(layout.WORK / "params/dry-run/params.json", str(time.time_ns()).encode())


def params_input(project: Project, rules: Any, rule_name: str) -> Callable[[Any], str]:
    def params_file(wildcards: Any) -> str:
        name = ".".join(value for _, value in sorted(wildcards.items())) or "all"
        # In a folder of its own, since Snakemake may have listed a shared one already.
        path = f"{layout.WORK}/params/{rule_name}/{name}/params.json"
        if not project.is_submitter or f"{rule_name}.{name}" in project.outputs:
            return path
        with refusing():
            project.start("logs" if rule_name in _LOG_RULES else "corpus")
            return write(name, wildcards, Path(path))

    def write(name: str, wildcards: Any, path: Path) -> str:
        rule = getattr(rules, rule_name)
        if project.is_forced(rule.rule.name):
            remove(layout.STORE / rule_name)
        outputs = [str(output).format(**wildcards) for output in rule.output]
        found_incomplete = 0 if _is_complete(project, outputs) else time.time_ns()
        if found_incomplete and project.is_dry_run:
            return _stand_in(project)
        with suppress(OSError, ValueError):
            found_incomplete = found_incomplete or read_json(path)["found_incomplete"]
        project.outputs[f"{rule_name}.{name}"] = outputs
        params = {
            key: to_json(v(wildcards) if callable(v) else v) for key, v in rule.params.items()
        }
        kind = project.arms[wildcards.arm].kind if wildcards.get("arm") else params.get("kind")
        code = _code(project.root, rule_name, str(rule.rule.conda_env), kind)
        job = {"rule": rule_name, "name": name, "code": code, "params": params}
        return project.write(path, json_bytes({**job, "found_incomplete": found_incomplete}, None))

    return params_file
