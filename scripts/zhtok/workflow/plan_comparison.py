"""Planning the jobs that compare the arms. They run once the manifest job has cleaned up."""

from dataclasses import replace

from zhtok.workflow.jobs import PlannedJob
from zhtok.workflow.plan_text import TextPlan


def _sample(text: TextPlan, name: str, train_chars: int, **arguments: object) -> PlannedJob:
    config = text.config
    budgets = {"train_chars": train_chars, "heldout_chars": config.evaluation.heldout_chars}
    return text.plan.add(
        "sample",
        name,
        arguments=budgets | arguments,
        needs={"batches": text.batches},
        after=text.manifest,
        size=sum(budgets.values()),
    )


def _language_models(text: TextPlan) -> PlannedJob:
    plan, settings = text.plan, text.config.lm
    sample = _sample(text, "lm", settings.train_chars)
    data = {
        name: plan.add(
            "lm_data",
            name,
            needs={"arm": vocabulary, "lanes": text.shards[name], "sample": sample},
            modules=text.modules[name],
            after=text.manifest,
            size=sample.size,
        )
        for name, vocabulary in text.vocabularies.items()
    }
    # Under equal compute, the arm that is cheapest to train sets the budget.
    rivals = list(data.values()) if settings.budget == "compute" else []
    runs = [
        plan.add(
            "train_lm",
            f"{name}.seed{seed}",
            needs={"data": data[name], "rivals": rivals},
            arguments={"settings": replace(settings, seeds=(seed,))},
            size=settings.train_chars,
        )
        for name in data
        for seed in settings.seeds
    ]
    return plan.add("compare_lm", needs={"runs": runs})


def plan_comparison(text: TextPlan, wants_lm: bool) -> None:
    plan, config = text.plan, text.config
    gold, labelled = text.inputs["gold"].groups, text.inputs["labelled"].groups
    sample = _sample(text, "ngram", config.evaluation.train_chars)
    references = plan.add(
        "read_references", needs={"demo": text.demo}, after=text.manifest,
        arguments={"gold": gold, "labelled": labelled, "normalize": config.normalize},
    ) if gold or labelled else None  # fmt: skip
    measured = [
        plan.add(
            "measure",
            name,
            arguments={"settings": config.evaluation},
            modules=text.modules[name],
            needs={
                "arm": arm,
                "lanes": text.shards[name],
                "sample": sample,
                "references": references,
            },
            after=text.manifest,
            size=sample.size,
        )
        for name, arm in text.vocabularies.items()
    ]
    comparison = plan.add("compare", needs={"measured": measured}, after=text.manifest)
    language_models = _language_models(text)
    template = plan.root / "workflow" / "report" / "page.html.j2"
    plan.add(
        "report",
        arguments={"template": template.read_text("utf-8"), "settings": config.evaluation},
        needs={
            "comparison": comparison,
            "sample": sample,
            "manifest": text.manifest,
            "language_models": language_models if wants_lm or language_models.is_current else None,
        },
    )
