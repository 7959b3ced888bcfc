# In: the training text's pieces and words, or a frozen folder. Out: results/vocab/<arm>/.


rule learn_merges:
    """Train BPE once for all arms that differ only in size."""
    input:
        pieces=lambda w: training_pieces(family_arm(w)),
        words=lambda w: training_words(family_arm(w)),
        dictionary=lambda w: training_dictionary(family_arm(w)),
        params=params_file("learn_merges"),
    output:
        merges="zhtok-work/merges/{family}-{size}.json",
    log:
        "zhtok-work/logs/learn_merges/{family}-{size}.log",
    benchmark:
        "zhtok-work/benchmarks/learn_merges/{family}-{size}.tsv"
    priority: 10
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(500, merges_size, per_byte=16),
        runtime=minutes(10, merges_size, per_gb=20),
    params:
        kind=lambda w: arms[family_arm(w)].kind,
        options=family_options,
        weights=WEIGHTS,
    shell:
        command(
            "scripts/learn_merges.py",
            "--pieces {input.pieces} --words {input.words} --dictionary {input.dictionary} "
            "--merges {output.merges}",
        )


rule vocab:
    """Train an arm, or copy it from vocab_from."""
    input:
        pieces=lambda w: training_pieces(w.arm),
        words=lambda w: training_words(w.arm),
        dictionary=lambda w: training_dictionary(w.arm),
        merges=merges_for,
        params=params_file("vocab"),
    output:
        entries="results/vocab/{arm}/vocab.json",
        model="results/vocab/{arm}/model.json",
        header="results/vocab/{arm}/arm.json",
    log:
        "zhtok-work/logs/vocab/{arm}.log",
    benchmark:
        "zhtok-work/benchmarks/vocab/{arm}.tsv"
    priority: 5
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(2000),
        runtime=minutes(20, lambda w: training_size(w.arm), per_gb=1),
    params:
        kind=lambda w: arms[w.arm].kind,
        options=lambda w: to_json(arms[w.arm].options),
        weights=lambda w: WEIGHTS if is_trained(w.arm) else {},
        normalize=settings.normalize,
        frozen=frozen_folder,
        basis=lambda w: arm_digest(w.arm),
    shell:
        command(
            "scripts/vocab.py",
            "--pieces {input.pieces} --words {input.words} --dictionary {input.dictionary} "
            "--merges {input.merges} --header {output.header}",
        )


rule tokenizer_json:
    """Write an arm in Hugging Face's format."""
    input:
        vocabulary="results/vocab/{arm}/arm.json",
        params=params_file("tokenizer_json"),
    output:
        tokenizer="results/vocab/{arm}/tokenizer.json",
        config="results/vocab/{arm}/tokenizer_config.json",
    log:
        "zhtok-work/logs/tokenizer_json/{arm}.log",
    wildcard_constraints:
        arm=any_of(name for name in arms if arms[name].options.has_tokenizer_json),
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(500),
        runtime=minutes(),
    params:
        frozen=frozen_folder,
    shell:
        command(
            "scripts/tokenizer_json.py",
            "--vocabulary {input.vocabulary}",
        )
