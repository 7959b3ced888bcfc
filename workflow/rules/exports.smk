# In: vocabularies and shards. Out: results/exports/<arm>/<form>/.


rule export:
    """Rewrite an arm's shards as TFRecord, Parquet or one merged shard."""
    input:
        vocabulary="results/vocab/{arm}/arm.json",
        shards="results/shards/{arm}/shards.json",
        pieces=lambda w: all_pieces(w) if export_settings(w)["word_ids"] else [],
        params=params_file("export"),
    output:
        about="results/exports/{arm}/{form}/export.json",
        files="zhtok-work/exported/{arm}/{form}.list",
    log:
        "zhtok-work/logs/export/{arm}.{form}.log",
    benchmark:
        "zhtok-work/benchmarks/export/{arm}.{form}.tsv"
    wildcard_constraints:
        form=any_of(each.name for each in settings.exports if each.format in ROW_FORMATS),
    conda:
        "../../envs/core.yaml"
    threads: threads(corpus_size, jobs=lambda: len(settings.exports) * len(SHARDS))
    resources:
        mem_mb=memory(600, corpus_size, per_piece=15, per_byte=0.1),
        runtime=minutes(10, corpus_size, per_gb=5),
    params:
        export=export_settings,
    shell:
        command(
            "scripts/export.py",
            "--vocabulary {input.vocabulary} --shards {input.shards} --pieces {input.pieces} "
            "--about {output.about} --files {output.files}",
        )


rule export_blend:
    """Write a Megatron data set for each source that changed, and their blend."""
    input:
        vocabulary="results/vocab/{arm}/arm.json",
        shards="results/shards/{arm}/shards.json",
        params=params_file("export_blend"),
    output:
        blend="results/exports/{arm}/blend/blend.json",
        about="results/exports/{arm}/blend/export.json",
        files="zhtok-work/exported/{arm}/blend.list",
    log:
        "zhtok-work/logs/export_blend/{arm}.log",
    benchmark:
        "zhtok-work/benchmarks/export_blend/{arm}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: threads(corpus_size, jobs=lambda: len(settings.exports) * len(SHARDS))
    resources:
        mem_mb=memory(600, corpus_size, per_piece=10),
        runtime=minutes(10, corpus_size, per_gb=5),
    params:
        export=lambda w: export_settings(w, "blend"),
        weights=WEIGHTS,
        eval_only=[each.name for each in settings.corpus if each.eval_only],
        # The blend has absolute paths, since trainers run in other folders.
        folder=digest_of(os.getcwd()),
    shell:
        command(
            "scripts/export_blend.py",
            "--vocabulary {input.vocabulary} --shards {input.shards} --blend {output.blend} "
            "--about {output.about} --files {output.files}",
        )


rule export_tiktoken:
    """Write an arm's ranks, pattern and special tokens for tiktoken."""
    input:
        vocabulary="results/vocab/{arm}/arm.json",
        params=params_file("export_tiktoken"),
    output:
        ranks="results/exports/{arm}/tiktoken/vocab.tiktoken",
        encoding="results/exports/{arm}/tiktoken/encoding.json",
    log:
        "zhtok-work/logs/export_tiktoken/{arm}.log",
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(),
    shell:
        command(
            "scripts/export_tiktoken.py",
            "--vocabulary {input.vocabulary} --ranks {output.ranks}",
        )


rule export_gguf:
    """Write an arm as a vocabulary-only file for llama.cpp."""
    input:
        vocabulary="results/vocab/{arm}/arm.json",
        params=params_file("export_gguf"),
    output:
        gguf="results/exports/{arm}/gguf/vocab.gguf",
    log:
        "zhtok-work/logs/export_gguf/{arm}.log",
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(),
    shell:
        command(
            "scripts/export_gguf.py",
            "--vocabulary {input.vocabulary} --gguf {output.gguf}",
        )


rule export_bert:
    """Write an arm for transformers so that it adds [CLS] and [SEP]."""
    input:
        vocabulary="results/vocab/{arm}/arm.json",
        params=params_file("export_bert"),
    output:
        tokenizer="results/exports/{arm}/bert/tokenizer.json",
        config="results/exports/{arm}/bert/tokenizer_config.json",
    log:
        "zhtok-work/logs/export_bert/{arm}.log",
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(),
    shell:
        command(
            "scripts/export_bert.py",
            "--vocabulary {input.vocabulary} --tokenizer {output.tokenizer}",
        )
