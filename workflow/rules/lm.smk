# In: vocabularies and a sample of the text.
# Out: results/lm/, and tables and a plot of it, which the report then shows.

uses_gpu = settings.lm.device == "cuda"


rule lm_data:
    """Encode the language models' text with an arm, and prepare what they are tested on."""
    input:
        vocabulary="results/vocab/{arm}/arm.json",
        sample="zhtok-work/samples/lm.list",
        references=["zhtok-work/references.json"] * IS_MASKED,
        params=params_file("lm_data"),
    output:
        data="zhtok-work/lm_data/{arm}.list",
    log:
        "zhtok-work/logs/lm_data/{arm}.log",
    benchmark:
        "zhtok-work/benchmarks/lm_data/{arm}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000, lambda w: sample_size("lm"), per_byte=30),
        runtime=minutes(10, lambda w: sample_size("lm"), per_gb=60),
    params:
        settings=to_json(LM_DATA_SETTINGS),
        homophone_share=settings.evaluation.homophone_share * IS_MASKED,
    shell:
        command(
            "scripts/lm_data.py",
            "--vocabulary {input.vocabulary} --sample {input.sample} "
            "--references {input.references} --data {output.data}",
        )


rule train_lm:
    """Train and score one model. A killed job resumes from its checkpoint."""
    input:
        data="zhtok-work/lm_data/{arm}.list",
        rivals=[f"zhtok-work/lm_data/{arm}.list" for arm in LM_RIVALS],
        params=params_file("train_lm"),
    output:
        scores="results/lm/{arm}/{model}-seed{seed}.json",
    log:
        "zhtok-work/logs/train_lm/{arm}.{model}-seed{seed}.log",
    benchmark:
        "zhtok-work/benchmarks/train_lm/{arm}.{model}-seed{seed}.tsv"
    wildcard_constraints:
        model=LM_NAME,
        seed=r"\d+",
    conda:
        "../../envs/lm-gpu.yaml" if uses_gpu else "../../envs/lm.yaml"
    threads: 1
    resources:
        mem_mb=model_memory,
        runtime=minutes(60, lambda w: sample_size("lm"), per_gb=1000 if uses_gpu else 5000),
        gpu=int(uses_gpu),
    params:
        settings=lambda w: to_json(replace(LM_MODEL, seeds=(int(w.seed),))),
        user_model=to_json(LM_USER_MODEL),
        basis=lambda w: run_basis(w.arm),
    shell:
        command(
            "scripts/train_lm.py",
            "--data {input.data} --rivals {input.rivals} --scores {output.scores}",
        )


rule compare_lm:
    """Gather the models' scores, with intervals, and set the cheap scores beside them."""
    input:
        runs=lm_runs,
        comparison="zhtok-work/comparison.pickle",
        params=params_file("compare_lm"),
    output:
        tables=LM_RESULTS,
        findings="zhtok-work/models.pickle",
    log:
        "zhtok-work/logs/compare_lm.log",
    localrule: True
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=memory(1000),
        runtime=minutes(),
    params:
        runs=LM_RUNS,
        settings=to_json(settings.evaluation),
        basis=lambda w: lm_basis(),
    shell:
        command(
            "scripts/compare_lm.py",
            "--comparison {input.comparison} --findings {output.findings}",
        )
