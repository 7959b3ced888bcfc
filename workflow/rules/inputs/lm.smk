# The language models to train, and whether the report shows them.

# Under equal compute, the arm that is cheapest to train sets the budget.
LM_RIVALS = list(arms) if settings.lm.budget == "compute" else []
LM_SETTINGS = replace(settings.lm, seeds=(0,)), settings.evaluation.heldout_chars, LM_RIVALS
LM_NAME = digest_of(LM_SETTINGS)[:8]  # other settings get other files, so they replace no scores
LM_RUNS = [f"results/lm/{arm}/{LM_NAME}-seed{n}.json" for arm in arms for n in settings.lm.seeds]
LM_RESULTS = [
    "results/metrics/lm.csv",
    "results/metrics/lm_curves.csv",
    "results/plots/learning_curves.png",
    "results/plots/learning_curves.pdf",
]


@cache
def lm_basis():
    scripts = [
        project.root / f"scripts/{name}.py" for name in ("read", "vocab", "lm_data", "train_lm")
    ]
    kinds = [module_file(f"zhtok.arms.kinds.{arm.kind}") for arm in arms.values()]
    code = code_digest(*scripts, *dict.fromkeys(kinds))
    return digest_of(text_digest(), list(map(arm_digest, arms)), LM_RUNS, code)


@cache
def is_lm_asked():
    names = {rule.rule.name for rule in (rules.lm, rules.compare_lm)}
    return not {*names, *LM_RESULTS}.isdisjoint(map(str, workflow.dag_settings.targets))


def lm_tables_hold():
    return ledger.basis_of(LM_TABLES) == lm_basis() and all(map(os.path.exists, LM_RESULTS))


is_lm_current = cache(lm_tables_hold)  # as the run starts


def if_lm_is_shown(path):
    """The report shows the models if they are asked for, or if their scores still hold."""
    return lambda wildcards: [path] * (is_lm_asked() or is_lm_current())


@refusing()
def lm_runs(wildcards):
    if is_lm_current() and not is_lm_asked():
        return ["the target lm"]  # no such file, so Snakemake takes the scores as they are
    if not (uses_conda or find_spec("torch")):
        raise InputError("The target `lm` needs PyTorch: ./run --extra lm snakemake lm")
    return LM_RUNS
