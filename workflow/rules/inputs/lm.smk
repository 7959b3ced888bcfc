# The language models to train, and whether the report shows them.

from zhtok.config.evaluation import Evaluation, LanguageModel
from zhtok.jobs.lists import items_in
from zhtok.lm.budget import parameters, widened

IS_MASKED = settings.lm.objective == "masked"
# Each job gets only the settings that it uses, so that a change to others trains nothing again.
LM_UNUSED = {key: getattr(LanguageModel, key) for key in ("hide", "task_epochs") if not IS_MASKED}
LM_MODEL = replace(settings.lm, **LM_UNUSED)
LM_DATA_SETTINGS = LanguageModel(
    **{key: getattr(settings.lm, key) for key in ("objective", "hide", "context") if IS_MASKED}
)
LM_USER_MODEL = Evaluation(
    **{
        key: getattr(settings.evaluation, key)
        for key in ("model_parameters", "embedding_width")
        if settings.lm.budget == "compute"
    }
)
# The cheapest arm sets the budget of compute, and the largest that of parameters.
LM_RIVALS = [] if settings.lm.budget == "text" else list(arms)
LM_SETTINGS = replace(LM_MODEL, seeds=(0,)), HELDOUT_CHARS["lm"], LM_USER_MODEL, LM_RIVALS
LM_NAME = digest_of(LM_SETTINGS)[:8]  # other settings get other files, so they replace no scores
LM_RUNS = [f"results/lm/{arm}/{LM_NAME}-seed{n}.json" for arm in arms for n in settings.lm.seeds]
LM_TABLE_NAMES = ["lm", "lm_scores", "lm_differences"]
LM_TABLE_NAMES += ["lm_tasks"] if IS_MASKED else ["lm_curves", "lm_agreement"]
LM_PLOT_NAMES = ["tasks"] if IS_MASKED else ["learning_curves", "agreement"]
LM_PICTURES = [f"results/plots/{name}.png" for name in LM_PLOT_NAMES]
LM_RESULTS = [f"results/metrics/{name}.csv" for name in LM_TABLE_NAMES] + LM_PICTURES
LM_RESULTS += [f"results/plots/{name}.pdf" for name in LM_PLOT_NAMES]


def run_basis(arm):
    tasks = (references_digest(), settings.evaluation.homophone_share) if IS_MASKED else ()
    return digest_of(text_digest(), tasks, list(map(arm_digest, [arm, *LM_RIVALS])))


@cache
def lm_basis():
    scripts = [
        project.root / f"scripts/{name}.py" for name in ("read", "vocab", "lm_data", "train_lm")
    ]
    kinds = [module_file(f"zhtok.arms.kinds.{arm.kind}") for arm in arms.values()]
    code = code_digest(*scripts, *dict.fromkeys(kinds))
    return digest_of(list(map(run_basis, arms)), LM_RUNS, code)


@cache
def is_lm_asked():
    names = {rule.rule.name for rule in (rules.lm, rules.compare_lm)}
    return not {*names, *LM_RESULTS}.isdisjoint(map(str, workflow.dag_settings.targets))


def lm_tables_hold():
    """Each run is checked too, since an unfinished run on other text may have replaced it."""
    if ledger.basis_of(LM_TABLES) != lm_basis() or not all(map(os.path.exists, LM_RUNS)):
        return False
    return all(
        ledger.basis_of(f"train_lm.{arm}.{LM_NAME}.{seed}") == run_basis(arm)
        for arm in arms
        for seed in settings.lm.seeds
    )


is_lm_current = cache(lm_tables_hold)  # as the run starts


def if_lm_is_shown(*paths):
    """The report shows the models if they are asked for, or if their scores still hold."""
    return lambda wildcards: list(paths) * (is_lm_asked() or is_lm_current())


@refusing()
def lm_runs(wildcards):
    if is_lm_current() and not is_lm_asked():
        return []  # the scores are read as they are, since only the target `lm` may train
    if IS_MASKED and not HAS_REFERENCES:
        raise InputError("config.lm.objective is masked, which needs `labelled` or `gold` texts.")
    if not (uses_conda or find_spec("torch")):
        raise InputError("The target `lm` needs PyTorch: ./run --extra lm snakemake lm")
    return LM_RUNS


def model_memory(wildcards, input, attempt):
    """Megabytes: PyTorch, the text, copies of the weights, and on a CPU a step's activations."""
    own, *rivals = items_in(map(Path, [input.data, *input.rivals]))
    model = widened(settings.lm, own["symbols"], max(arm["symbols"] for arm in [own, *rivals]))
    step = model.batch * model.context
    activations = step * (model.layers * 100 * model.width + 12 * min(own["symbols"], step))
    attention = step * model.layers * 12 * model.heads * model.context
    varying = 60 * own["tokens"] + 20 * sum(parameters(model, own["symbols"]))
    varying += 0 if model.device == "cuda" else activations + attention
    return (3000 if model.device == "cuda" else 2000) + varying // MIB << attempt - 1
