# In: shards. Out: results/metrics/lm.csv and lm_curves.csv, which the report then shows.

uses_gpu = session.config.lm.device == "cuda"


rule lm_data:
    """Take an arm's ids from its shards, and price the text that it loses."""
    input:
        session.inputs("lm_data"),
    output:
        receipt="zhtok-work/receipts/lm_data/{job}.json",
    log:
        "zhtok-work/logs/lm_data/{job}.log",
    benchmark:
        "zhtok-work/benchmarks/lm_data/{job}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=session.memory("lm_data", base=1000, per_byte=30),
        runtime=session.minutes("lm_data", per_gb=60),
    params:
        key=session.key("lm_data"),
    shell:
        session.command("scripts/lm_data.py")


rule train_lm:
    """Train and score one model. A killed job resumes from its checkpoint."""
    input:
        session.inputs("train_lm"),
    output:
        receipt="zhtok-work/receipts/train_lm/{job}.json",
    log:
        "zhtok-work/logs/train_lm/{job}.log",
    benchmark:
        "zhtok-work/benchmarks/train_lm/{job}.tsv"
    conda:
        "../../envs/lm-gpu.yaml" if uses_gpu else "../../envs/lm.yaml"
    threads: 1
    resources:
        mem_mb=session.memory("train_lm", base=4000, per_byte=10),
        runtime=session.minutes("train_lm", base=60, per_gb=1000),
        gpu=int(uses_gpu),
    params:
        key=session.key("train_lm"),
    shell:
        session.command("scripts/train_lm.py")


rule compare_lm:
    """Gather the models' scores."""
    input:
        session.inputs("compare_lm"),
    output:
        "results/metrics/lm.csv",
        receipt="zhtok-work/receipts/compare_lm/all.json",
    log:
        "zhtok-work/logs/compare_lm.log",
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=session.memory("compare_lm", base=500),
        runtime=session.minutes("compare_lm"),
    params:
        key=session.key("compare_lm"),
    shell:
        session.command("scripts/compare_lm.py")
