# zhtok: from a corpus to tokenizers, shards and a report. config/README.md lists the keys.

import os
import sys

from snakemake.utils import min_version

min_version("9.27")
sys.path.insert(0, f"{workflow.basedir}/scripts")

from zhtok.workflow import messages
from zhtok.workflow.session import Session


configfile: f"{workflow.basedir}/config/config.yaml"


if os.path.exists("zhtok.yaml"):  # what `zhtok init` writes

    configfile: "zhtok.yaml"


report: "workflow/report/workflow.rst"


session = Session(workflow, config)


include: "workflow/rules/corpus.smk"
include: "workflow/rules/arms.smk"
include: "workflow/rules/shards.smk"
include: "workflow/rules/comparison.smk"
include: "workflow/rules/lm.smk"
include: "workflow/rules/records.smk"


rule all:
    default_target: True
    input:
        session.default_target,


rule shards:
    input:
        rules.manifest.output,


rule lm:
    input:
        rules.compare_lm.output,
        rules.report.output,


rule records:
    input:
        rules.summarize_records.output,


onstart:
    session.start()


onsuccess:
    session.finish()


onerror:
    messages.show_failures()
