# zhtok: from a corpus to tokenizers, shards and a report. config/README.md lists the keys.

import os
import sys

from snakemake.utils import min_version

min_version("9.27")
sys.path.insert(0, f"{workflow.current_basedir}/scripts")

from zhtok.workflow.project import Project


configfile: f"{workflow.current_basedir}/config/config.yaml"


if os.path.exists("zhtok.yaml"):  # what `zhtok init` writes

    configfile: "zhtok.yaml"


report: "workflow/report/workflow.rst"


project = Project(workflow, config)
settings, arms = project.config, project.arms


include: "workflow/rules/common.smk"
include: "workflow/rules/corpus.smk"
include: "workflow/rules/arms.smk"
include: "workflow/rules/shards.smk"
include: "workflow/rules/exports.smk"
include: "workflow/rules/comparison.smk"
include: "workflow/rules/lm.smk"
include: "workflow/rules/records.smk"


# The report, unless the config has click logs and no corpus.
rule all:
    input:
        record_results if settings.records and project.is_demo else compared_results,


rule shards:
    input:
        shard_results,


rule lm:
    input:
        compared_results,
        LM_RESULTS,


rule records:
    input:
        record_results,
