"""Which branches of the workflow a call needs. A branch that it does not need reads no file."""

from pathlib import Path

from zhtok.config import Config
from zhtok.workflow.jobs import Plan
from zhtok.workflow.plan_comparison import plan_comparison
from zhtok.workflow.plan_inputs import find_text_inputs, with_demo
from zhtok.workflow.plan_records import plan_records
from zhtok.workflow.plan_text import TextPlan
from zhtok.workflow.validate import validate_arms


def fill_plan(plan: Plan, config: Config, targets: set[str]) -> list[str]:
    """Returns the names of the files that are not read."""
    stems = {Path(target).stem for target in targets} or {"all"}
    if stems == {"all"} and config.records and not config.corpus:
        stems = {"records"}
    of_records = stems & {"records", "convert_records", "summarize_records"}
    unread = plan_records(plan, config) if of_records else []
    if stems - of_records:
        arms = validate_arms(config)
        demo = None if config.corpus else plan.add("demo")
        config = with_demo(config) if demo else config
        inputs = find_text_inputs(config, plan.digests)
        text = TextPlan(plan, config, arms, inputs, demo)
        plan_comparison(text, wants_lm="lm" in stems)
        unread += [name for found in inputs.values() for name in found.unread]
    plan.plan_cleaning()
    return unread
