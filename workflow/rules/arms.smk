# In: the training text's pieces. Out: results/vocab/<arm>/.


rule learn_merges:
    """Train BPE once for all arms that differ only in size."""
    input:
        session.inputs("learn_merges"),
    output:
        receipt="zhtok-work/receipts/learn_merges/{job}.json",
    log:
        "zhtok-work/logs/learn_merges/{job}.log",
    benchmark:
        "zhtok-work/benchmarks/learn_merges/{job}.tsv"
    priority: 10
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=session.memory("learn_merges", base=500, per_byte=16),
        runtime=session.minutes("learn_merges", per_gb=20),
    params:
        key=session.key("learn_merges"),
    shell:
        session.command("scripts/learn_merges.py")


rule vocab:
    """Train an arm, or copy it from vocab_from."""
    input:
        session.inputs("vocab"),
    output:
        "results/vocab/{job}/vocab.json",
        receipt="zhtok-work/receipts/vocab/{job}.json",
    log:
        "zhtok-work/logs/vocab/{job}.log",
    benchmark:
        "zhtok-work/benchmarks/vocab/{job}.tsv"
    priority: 5
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=session.memory("vocab", base=2000),
        runtime=session.minutes("vocab", base=20, per_gb=1),
    params:
        key=session.key("vocab"),
    shell:
        session.command("scripts/vocab.py")
