# In: a listing of each batch of click logs, and of their common files.
# Out: results/records/ and results/records_vocab/, with tables and a plot of the fields.


rule read_common:
    """Parse a source's common file, and index its rows."""
    input:
        listings=common_listings,
        params=params_file("read_common"),
    output:
        index="zhtok-work/common/{source}.list",
    log:
        "zhtok-work/logs/read_common/{source}.log",
    benchmark:
        "zhtok-work/benchmarks/read_common/{source}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: threads(common_size, jobs=lambda: len(WITH_COMMON))
    resources:
        mem_mb=memory(400, common_size, per_piece=10, per_byte=0.04),
        runtime=minutes(10, common_size, per_gb=2),
    params:
        files=lambda w: digest_of(common_batches(w)),
        schema=LOG_SCHEMA,
        piece_bytes=settings.piece_bytes,
    shell:
        command(
            "scripts/read_common.py",
            "--listings {input.listings} --index {output.index}",
        )


rule count_ids:
    """Count the ids in a batch of training logs."""
    input:
        listing="zhtok-work/listings/logs/{batch}.json",
        index=common_of("common"),
        params=params_file("count_ids"),
    output:
        counts="zhtok-work/counted/{batch}.list",
    log:
        "zhtok-work/logs/count_ids/{batch}.log",
    benchmark:
        "zhtok-work/benchmarks/count_ids/{batch}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: threads(log_size, jobs=lambda: len(counted_batches()))
    resources:
        mem_mb=memory(400, log_size, per_piece=10, more=log_tables),
        runtime=minutes(10, log_size, per_gb=2),
    params:
        files=lambda w: batches("logs")[w.batch].digest,
        basis=common_of("common"),
        schema=LOG_SCHEMA,
        piece_bytes=settings.piece_bytes,
    shell:
        command(
            "scripts/count_ids.py",
            "--listing {input.listing} --index {input.index} --counts {output.counts}",
        )


rule number_ids:
    """Write the vocabulary of the frequent ids, or copy a frozen one."""
    input:
        counts=lambda w: expand("zhtok-work/counted/{batch}.list", batch=counted_batches()),
        params=params_file("number_ids"),
    output:
        header="results/records_vocab/vocab.json",
        entries="results/records_vocab/vocab.csv",
        table="zhtok-work/ids/table.list",
    log:
        "zhtok-work/logs/number_ids.log",
    benchmark:
        "zhtok-work/benchmarks/number_ids/all.tsv"
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(500, more=log_tables),
        runtime=minutes(30),
    params:
        basis=lambda w: digest_of(counted_batches(), project.frozen_ids),
        schema=LOG_SCHEMA,
        min_count=lambda w: settings.records.min_count,
        frozen=lambda w: settings.records.vocab_from,
    shell:
        command(
            "scripts/number_ids.py",
            "--counts {input.counts} --header {output.header} --table {output.table}",
        )


rule pack_common:
    """Serialise each common row once, for all the samples that use it."""
    input:
        index="zhtok-work/common/{source}.list",
        table=ID_TABLE,
        params=params_file("pack_common"),
    output:
        packed="zhtok-work/packed/{source}.list",
    log:
        "zhtok-work/logs/pack_common/{source}.log",
    benchmark:
        "zhtok-work/benchmarks/pack_common/{source}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: threads(common_size, jobs=lambda: len(WITH_COMMON))
    resources:
        mem_mb=memory(400, common_size, per_piece=5, more=log_tables),
        runtime=minutes(10, common_size, per_gb=2),
    params:
        basis=ID_TABLE,
        schema=LOG_SCHEMA,
    shell:
        command(
            "scripts/pack_common.py",
            "--index {input.index} --table {input.table} --packed {output.packed}",
        )


rule convert_records:
    """Write the TFRecord shards of a batch of logs."""
    input:
        listing="zhtok-work/listings/logs/{batch}.json",
        table=ID_TABLE,
        packed=common_of("packed"),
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
        mem_mb=memory(400, log_size, per_piece=15, more=log_tables),
        runtime=minutes(10, log_size, per_gb=10),
    params:
        files=lambda w: batches("logs")[w.batch].digest,
        basis=lambda w: ID_TABLE + common_of("packed")(w),
        schema=LOG_SCHEMA,
        folder=records_folder,
        piece_bytes=settings.piece_bytes,
    shell:
        command(
            "scripts/convert_records.py",
            "--listing {input.listing} --table {input.table} --packed {input.packed} "
            "--shards {output.shards}",
        )


rule summarize_records:
    """List the shards, and account for every row and field."""
    input:
        files=lambda w: file_digests("logs"),
        common_files=lambda w: file_digests("common"),
        indexes=expand("zhtok-work/common/{source}.list", source=WITH_COMMON),
        vocabulary=["results/records_vocab/vocab.json"] * len(ID_TABLE),
        shards=lambda w: expand("zhtok-work/converted/{batch}.list", batch=batches("logs")),
        params=params_file("summarize_records"),
    output:
        manifest="results/records.json",
        account="results/metrics/records.csv",
        by_source="results/metrics/records_by_source.csv",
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
        schema=LOG_SCHEMA,
        logs=lambda w: digest_of(project.batches("logs"), ID_TABLE, skips_bad("logs")),
    shell:
        command(
            "scripts/summarize_records.py",
            "--files {input.files} --common_files {input.common_files} --indexes {input.indexes} "
            "--vocabulary {input.vocabulary} --shards {input.shards} --manifest {output.manifest} "
            "--account {output.account} --by_source {output.by_source} "
            "--rejected {output.rejected}",
        )
