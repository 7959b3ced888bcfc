"""Each job's input `params`: a file with its params, and a digest of its code and pins.

Snakemake goes by time stamps, and by records in `.snakemake/`, which people delete. This file is
written again only when its content changes, so a change is always a newer input.
"""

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

_LOG_RULES = ("convert_records", "summarize_records")


@cache
def _code(root: Path, rule_name: str, environment: str, kind: str | None) -> str:
    modules = [module_file(f"zhtok.arms.kinds.{kind}")] if kind else []
    pins = sorted((root / "envs").glob(f"{Path(environment).stem}.*"))
    code = code_digest(root / "scripts" / f"{rule_name}.py", *modules)
    return digest_of(code, list(map(file_digest, pins)))


def _found_incomplete(project: Project, outputs: list[str], path: Path) -> int:
    """When the job's files in zhtok-work/, or those on its lists, were last found wanting.

    Snakemake would not look into a list, nor make a missing file that only finished jobs read.
    """
    for output in (Path(name) for name in outputs if name.startswith(f"{layout.WORK}/")):
        if not output.exists() or (
            output.suffix == ".list" and not is_whole(output, project.digests)
        ):
            return time.time_ns()
    with suppress(OSError, ValueError):
        return read_json(path)["found_incomplete"]
    return 0


def params_input(project: Project, rules: Any, rule_name: str) -> Callable[[Any], str]:
    def params_file(wildcards: Any) -> str:
        name = ".".join(value for _, value in sorted(wildcards.items())) or "all"
        # In a folder of its own, since Snakemake may have listed a shared one already.
        path = f"{layout.WORK}/params/{rule_name}/{name}/params.json"
        if project.is_submitter and f"{rule_name}.{name}" not in project.outputs:
            with refusing():
                write(name, wildcards, Path(path))
        return path

    def write(name: str, wildcards: Any, path: Path) -> None:
        project.start(has_text=rule_name not in _LOG_RULES)
        rule = getattr(rules, rule_name)
        if project.is_forced(rule.rule.name):
            remove(layout.STORE / rule_name)
        params = {
            key: to_json(v(wildcards) if callable(v) else v) for key, v in rule.params.items()
        }
        kind = project.arms[wildcards.arm].kind if wildcards.get("arm") else params.get("kind")
        code = _code(project.root, rule_name, str(rule.rule.conda_env), kind)
        outputs = [str(output).format(**wildcards) for output in rule.output]
        project.outputs[f"{rule_name}.{name}"] = outputs
        job = {"rule": rule_name, "name": name, "code": code, "params": params}
        job["found_incomplete"] = _found_incomplete(project, outputs, path)
        project.write(path, json_bytes(job, None))

    return params_file
