# In: pieces, words and vocabularies. Out: results/shards/ and the manifest.


rule encode:
    """Write an arm's shards for a part of the text, leaving those that are already right."""
    input:
        vocabulary="results/vocab/{arm}/arm.json",
        pieces=part_pieces,
        words=encoding_words,
        params=params_file("encode"),
    output:
        shards="zhtok-work/encoded/{arm}/{part}.list",
    log:
        "zhtok-work/logs/encode/{arm}.{part}.log",
    benchmark:
        "zhtok-work/benchmarks/encode/{arm}.{part}.tsv"
    wildcard_constraints:
        arm=any_of(ENCODED_ARMS),
    priority: encoding_priority
    conda:
        "../../envs/core.yaml"
    threads: threads(part_size, jobs=lambda: len(SHARDS) * len(parts()))
    resources:
        mem_mb=memory(600, part_size, per_piece=20),
        runtime=minutes(10, part_size, per_gb=30),
    params:
        share=part_share,
        basis=part_basis,
    shell:
        command(
            "scripts/encode.py",
            "--vocabulary {input.vocabulary} --pieces {input.pieces} --words {input.words} "
            "--shards {output.shards}",
        )


# After a checkpoint Snakemake looks again, so shards that come out the same rerun no reader.
checkpoint list_shards:
    """List an arm's shards, and delete those of files that are gone."""
    input:
        vocabulary="results/vocab/{arm}/arm.json",
        folder=lambda w: vocabulary_files(w.arm),
        parts=lambda w: [f"zhtok-work/encoded/{w.arm}/{part}.list" for part in parts()],
        params=params_file("list_shards"),
    output:
        shards="results/shards/{arm}/shards.json",
    log:
        "zhtok-work/logs/list_shards/{arm}.log",
    wildcard_constraints:
        arm=any_of(ENCODED_ARMS),
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(),
    params:
        text=lambda w: digest_of(text_digest(), list(parts())),
    shell:
        command(
            "scripts/list_shards.py",
            "--vocabulary {input.vocabulary} --parts {input.parts} --shards {output.shards}",
        )


rule manifest:
    """Record what was read and made."""
    input:
        files=lambda w: [file_digests(role) for role in ("corpus", "gold", "labelled")],
        demo=DEMO,
        pieces=all_pieces,
        vocabularies=[f"results/vocab/{arm}/arm.json" for arm in arms],
        shards=SHARDS,
        exports=exported,
        params=params_file("manifest"),
    output:
        manifest="results/manifest.json",
        account="results/metrics/corpus.csv",
        rejected=["results/metrics/rejected.csv"] * skips_bad("corpus"),
    log:
        "zhtok-work/logs/manifest.log",
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(),
    params:
        config=resolved_config,
        arm_files=files_of_trained_arms,
    shell:
        command(
            "scripts/manifest.py",
            "--files {input.files} --demo {input.demo} --pieces {input.pieces} "
            "--vocabularies {input.vocabularies} --shards {input.shards} "
            "--manifest {output.manifest} --account {output.account} "
            "--rejected {output.rejected}",
        )
