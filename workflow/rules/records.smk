# In: a listing of each batch of click logs.
# Out: results/records/*.tfrecord, with a table and a plot of their fields.


rule convert_records:
    """Write the TFRecord shards of a batch of logs."""
    input:
        listing="zhtok-work/listings/logs/{batch}.json",
        params=params_file("convert_records"),
    output:
        shards="zhtok-work/converted/{batch}.list",
    log:
        "zhtok-work/logs/convert_records/{batch}.log",
    benchmark:
        "zhtok-work/benchmarks/convert_records/{batch}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: threads(log_size, jobs=lambda: len(batches("logs")))
    resources:
        mem_mb=memory(400, log_size, per_piece=15),
        runtime=minutes(10, log_size, per_gb=2),
    params:
        files=lambda w: batches("logs")[w.batch].digest,
        schema=to_json(settings.records),
        piece_bytes=settings.piece_bytes,
    shell:
        command(
            "scripts/convert_records.py",
            "--listing {input.listing} --shards {output.shards}",
        )


rule summarize_records:
    """List the shards, and account for every row and field."""
    input:
        files=lambda w: file_digests("logs"),
        shards=lambda w: expand("zhtok-work/converted/{batch}.list", batch=batches("logs")),
        params=params_file("summarize_records"),
    output:
        manifest="results/records.json",
        account="results/metrics/records.csv",
        rejected=["results/metrics/records_rejected.csv"] * skips_bad("logs"),
        plot=["results/plots/records.png", "results/plots/records.pdf"],
    log:
        "zhtok-work/logs/summarize_records.log",
    localrule: True
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(),
    params:
        schema=to_json(settings.records),
        logs=lambda w: digest_of(project.batches("logs")),
    shell:
        command(
            "scripts/summarize_records.py",
            "--files {input.files} --shards {input.shards} --manifest {output.manifest} "
            "--account {output.account} --rejected {output.rejected}",
        )
