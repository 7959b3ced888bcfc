# The click logs' sources, common files and vocabulary. A common file goes by its source's number.

LOG_SOURCES = project.sources("logs")
LOG_SCHEMA = to_json(settings.records)
WITH_COMMON = [number for number, source in enumerate(LOG_SOURCES) if source.common]
ID_TABLE = ["zhtok-work/ids/table.list"] * bool(settings.records and settings.records.renumbers)


def common_batches(wildcards):
    number = WITH_COMMON.index(int(wildcards.source))
    return [batch for batch in project.batches("common") if batch.source == number]


def common_listings(wildcards):
    return [f"zhtok-work/listings/common/{batch.name}.json" for batch in common_batches(wildcards)]


def common_of(folder):
    """A batch's list in that folder, if its source has a common file."""

    def lists(wildcards):
        source = batches("logs")[wildcards.batch].source
        return [f"zhtok-work/{folder}/{source}.list"] * (source in WITH_COMMON)

    return lists


def counted_batches():
    is_counted = not settings.records.vocab_from
    return [name for name, batch in batches("logs").items() if is_counted and not batch.eval_only]


def records_folder(wildcards):
    """Sources are kept apart, if there are several."""
    source = LOG_SOURCES[batches("logs")[wildcards.batch].source]
    return safe_name(source.name) if len(LOG_SOURCES) > 1 else ""


@refusing()
def record_results(wildcards):
    if not LOG_SOURCES:
        raise InputError(
            "The target `records` needs a field schema and logs, as in "
            "`--configfile config/clicklog.yaml --config 'records={input: logs/}'`."
        )
    return rules.summarize_records.output
