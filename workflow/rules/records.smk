# In: click logs. Out: results/records/*.tfrecord, with a table and a plot of their fields.


rule convert_records:
    """Write the TFRecord shards of a batch of logs."""
    input:
        session.inputs("convert_records"),
    output:
        receipt="zhtok-work/receipts/convert_records/{job}.json",
    log:
        "zhtok-work/logs/convert_records/{job}.log",
    benchmark:
        "zhtok-work/benchmarks/convert_records/{job}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: session.threads("convert_records")
    resources:
        mem_mb=session.memory("convert_records", base=400, per_piece=15),
        runtime=session.minutes("convert_records", per_gb=2),
    params:
        key=session.key("convert_records"),
    shell:
        session.command("scripts/convert_records.py")


rule summarize_records:
    """Account for every row and field, and remove what earlier runs left."""
    input:
        session.inputs("summarize_records", follow=True),
    output:
        "results/metrics/records.csv",
        receipt="zhtok-work/receipts/summarize_records/all.json",
    log:
        "zhtok-work/logs/summarize_records.log",
    localrule: True
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=session.memory("summarize_records", base=500),
        runtime=session.minutes("summarize_records"),
    params:
        key=session.key("summarize_records"),
    shell:
        session.command("scripts/summarize_records.py")
