# What the rules share: imports, commands, and the input functions in inputs/.
#
# A batch is some files of one source, which one job reads into pieces. A part is the pieces that
# one job segments or encodes. A `.list` names files whose number is not known beforehand.
# Every rule's input `params` holds its params and a digest of its code, and is written again only
# when those change. A param named `basis` or `text` is a digest that stands for what it reads.

import os
import re
import shlex
import sys
from dataclasses import asdict, replace
from functools import cache
from importlib.util import find_spec
from inspect import signature
from pathlib import Path

from zhtok.arms.kinds import kind_module
from zhtok.arms.kinds.pretrained import SourceOptions, load_vocabulary
from zhtok.arms.vocabulary import HUGGINGFACE_FILES, OWN_FILES, read_vocabulary
from zhtok.config import MIB, to_json
from zhtok.config.exports import ROW_FORMATS, Export
from zhtok.config.sources import LabelledSource
from zhtok.corpus.listing import read_listing
from zhtok.errors import InputError
from zhtok.exports.fit import Traits, obstacle, traits_of_options, traits_of_outside
from zhtok.files import digest_of, file_digest, json_bytes, read_json, safe_name
from zhtok.jobs import ledger, warm, warm_client
from zhtok.jobs.code import code_digest, module_file
from zhtok.splits.patterns import patterns_of
from zhtok.workflow.batches import parts_of
from zhtok.workflow.params import params_input
from zhtok.workflow.project import LIBRARY, refusing
from zhtok.workflow.terminal import say
from zhtok.workflow.unclaimed import LM_TABLES

uses_conda = "CONDA" in (method.name for method in workflow.deployment_settings.deployment_method)
# A conda with no channel set would refuse the pin files, and Snakemake would only warn.
os.environ.setdefault("CONDA_CHANNELS", "conda-forge")


def inspected(function):
    """Snakemake asks for a function's signature several times a job. This keeps the answer."""
    function.__signature__ = signature(function)
    return function


def params_file(rule_name):
    return inspected(params_input(project, rules, rule_name))


def command(script, arguments):
    """A shell command starts in a third of the time that a `script:` job takes."""
    python = f"PYTHONPATH={LIBRARY} python" if uses_conda else shlex.quote(sys.executable)
    if Path(script).stem in warm.RULES and not uses_conda:
        python += f" -I -S {shlex.quote(warm_client.__file__)}"
    start = f"{python} {shlex.quote(str(project.root / script))}"
    start = start.replace("{", "{{").replace("}", "}}")
    common = "--params {input.params} --log {log} --threads {threads}"
    return f"GLIBC_TUNABLES={warm.MALLOC} {start} {arguments} {common}"


def any_of(names):
    return "|".join(map(re.escape, names)) or "(?!)"


wildcard_constraints:
    arm=any_of(arms),
    batch=r"\d+-\d+",
    part=r"\d+-\d+\.\d+",


include: "inputs/corpus.smk"
include: "inputs/arms.smk"
include: "inputs/shards.smk"
include: "inputs/exports.smk"
include: "inputs/comparison.smk"
include: "inputs/lm.smk"
include: "inputs/records.smk"
include: "inputs/resources.smk"


def claims():
    """The results that this config wants. A run names any others, and deletes none of them."""
    folders = [f"results/vocab/{arm}" for arm in arms]
    models = LM_RUNS + [LM_TABLES] * (is_lm_asked() or lm_tables_hold())
    return [*folders, *map(os.path.dirname, SHARDS + exported()), *models]


project.claims = claims
