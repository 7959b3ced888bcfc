# In: pieces and vocabularies. Out: results/shards/, results/exports/ and the manifest.


rule encode:
    """Write an arm's shards for a batch, leaving those that are already right."""
    input:
        session.inputs("encode"),
    output:
        receipt="zhtok-work/receipts/encode/{job}.json",
    log:
        "zhtok-work/logs/encode/{job}.log",
    benchmark:
        "zhtok-work/benchmarks/encode/{job}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: session.threads("encode")
    resources:
        mem_mb=session.memory("encode", base=600, per_piece=20),
        runtime=session.minutes("encode", per_gb=30),
    params:
        key=session.key("encode"),
    shell:
        session.command("scripts/encode.py")


rule export:
    """Rewrite an arm's shards as TFRecord, Parquet or one merged shard."""
    input:
        session.inputs("export"),
    output:
        receipt="zhtok-work/receipts/export/{job}.json",
    log:
        "zhtok-work/logs/export/{job}.log",
    benchmark:
        "zhtok-work/benchmarks/export/{job}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: session.threads("export")
    resources:
        mem_mb=session.memory("export", base=600, per_piece=10, per_byte=0.1),
        runtime=session.minutes("export", per_gb=5),
    params:
        key=session.key("export"),
    shell:
        session.command("scripts/export.py")


rule manifest:
    """Record what was read and made, and remove what earlier runs left."""
    input:
        session.inputs("manifest", follow=True),
    output:
        "results/manifest.json",
        receipt="zhtok-work/receipts/manifest/all.json",
    log:
        "zhtok-work/logs/manifest.log",
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=session.memory("manifest", base=500),
        runtime=session.minutes("manifest"),
    params:
        key=session.key("manifest"),
    shell:
        session.command("scripts/manifest.py")
