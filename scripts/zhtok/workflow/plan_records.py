"""Planning the jobs from click logs to TFRecord shards."""

from dataclasses import replace

from zhtok.config import Config
from zhtok.corpus.discover import batch_groups
from zhtok.errors import InputError
from zhtok.workflow.jobs import Plan
from zhtok.workflow.plan_inputs import find_inputs

_LOG_ENDINGS = (".csv", ".tsv", ".txt", ".log", "")


def plan_records(plan: Plan, config: Config) -> list[str]:
    """Returns the names of the files that are not read."""
    if not (config.records and config.records.input):
        raise InputError(
            "The target `records` needs a field schema and logs, as in "
            "`--configfile config/clicklog.yaml --config 'records={input: logs/}'`."
        )
    inputs = find_inputs(config.records.input, plan.digests, dict.fromkeys(_LOG_ENDINGS, "text"))
    schema = replace(config.records, input=())
    batches = [
        plan.add(
            "convert_records",
            f"logs{number}",
            size=sum(group.text_size for group in groups),
            arguments={"groups": groups, "schema": schema, "piece_bytes": config.piece_bytes},
        )
        for number, groups in enumerate(batch_groups(inputs.groups, config.job_bytes))
    ]
    arguments = {"schema": schema, "inputs": inputs.listing}
    plan.add("summarize_records", arguments=arguments, needs={"batches": batches})
    return inputs.unread
