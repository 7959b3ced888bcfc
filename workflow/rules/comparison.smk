# In: pieces, vocabularies and shards; gold and labelled text.
# Out: results/metrics/, results/plots/ and the report.


rule sample:
    """Draw the text that every arm is scored on, and find its repeats."""
    input:
        pieces=all_pieces,
        params=params_file("sample"),
    output:
        sample="zhtok-work/samples/{model}.list",
    log:
        "zhtok-work/logs/sample/{model}.log",
    benchmark:
        "zhtok-work/benchmarks/sample/{model}.tsv"
    wildcard_constraints:
        model=any_of(TRAIN_CHARS),
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(500, lambda w: sample_size(w.model), per_byte=30),
        runtime=minutes(10, lambda w: sample_size(w.model), per_gb=30),
    params:
        text=lambda w: text_digest(),
        train_chars=lambda w: TRAIN_CHARS[w.model],
        heldout_chars=lambda w: HELDOUT_CHARS[w.model],
    shell:
        command(
            "scripts/sample.py",
            "--pieces {input.pieces} --sample {output.sample}",
        )


rule read_references:
    """Read the gold segmentation and the labelled text."""
    input:
        gold=lambda w: listings("gold"),
        labelled=labelled_listings,
        demo=DEMO,
        params=params_file("read_references"),
    output:
        references="zhtok-work/references.json",
        rejected=["results/metrics/references_rejected.csv"] * skips_bad("gold", "labelled"),
    log:
        "zhtok-work/logs/read_references.log",
    priority: 30
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(),
    params:
        normalize=settings.normalize,
        basis=lambda w: references_digest(),
    shell:
        command(
            "scripts/read_references.py",
            "--gold {input.gold} --labelled {input.labelled} --references {output.references} "
            "--rejected {output.rejected}",
        )


rule measure:
    """Compute every metric for one arm."""
    input:
        vocabulary="results/vocab/{arm}/arm.json",
        shards=lambda w: [f"results/shards/{w.arm}/shards.json"] * (w.arm in ENCODED_ARMS),
        sample="zhtok-work/samples/ngram.list",
        references=["zhtok-work/references.json"] * HAS_REFERENCES,
        params=params_file("measure"),
    output:
        scores="zhtok-work/measured/{arm}.pickle",
        entries="results/metrics/vocabulary/{arm}.csv",
    log:
        "zhtok-work/logs/measure/{arm}.log",
    benchmark:
        "zhtok-work/benchmarks/measure/{arm}.tsv"
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, lambda w: sample_size("ngram"), per_byte=80),
        runtime=minutes(30, lambda w: sample_size("ngram"), per_gb=200),
    params:
        settings=to_json(settings.evaluation),
        basis=lambda w: scores_basis(w.arm),
    shell:
        command(
            "scripts/measure.py",
            "--vocabulary {input.vocabulary} --shards {input.shards} --sample {input.sample} "
            "--references {input.references} --scores {output.scores} "
            "--entries {output.entries}",
        )


rule compare:
    """Gather the arms' scores into tables, with intervals on their differences."""
    input:
        scores=[f"zhtok-work/measured/{arm}.pickle" for arm in arms],
        params=params_file("compare"),
    output:
        summary=report("results/metrics/summary.csv", category="Comparison"),
        tables=metric_tables(),
        comparison="zhtok-work/comparison.pickle",
    log:
        "zhtok-work/logs/compare.log",
    localrule: True
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=memory(1500),
        runtime=minutes(),
    params:
        basis=lambda w: scores_basis(*arms),
    shell:
        command(
            "scripts/compare.py",
            "--scores {input.scores} --tables {output.summary} {output.tables} "
            "--comparison {output.comparison}",
        )


rule report:
    """Recommend an arm, draw the plots and write the page."""
    input:
        comparison="zhtok-work/comparison.pickle",
        sample="zhtok-work/samples/ngram.list",
        corpus="results/metrics/corpus.csv",
        models=if_lm_is_shown("zhtok-work/models.pickle"),
        model_plots=if_lm_is_shown(*LM_PICTURES),
        params=params_file("report"),
    output:
        recommendation=report("results/metrics/recommendation.csv", category="Comparison"),
        page=report("results/report.html", category="Comparison"),
        plots=[report(path, category="Comparison") for path in plot_files("png")],
        pdfs=plot_files("pdf"),
    log:
        "zhtok-work/logs/report.log",
    localrule: True
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=memory(1500),
        runtime=minutes(),
    params:
        settings=to_json(settings.evaluation),
        templates=digest_of(list(map(file_digest, sorted(project.root.glob("workflow/report/*"))))),
        shows_models=lambda w: is_lm_asked() or is_lm_current(),
        basis=lambda w: scores_basis(*arms),
    shell:
        command(
            "scripts/report.py",
            "--corpus {input.corpus} "
            "--comparison {input.comparison} --sample {input.sample} --models {input.models} "
            "--model_plots {input.model_plots} --recommendation {output.recommendation} "
            "--page {output.page} --plots {output.plots}",
        )
