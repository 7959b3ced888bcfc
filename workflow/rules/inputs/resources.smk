# Requests for threads, memory and time. `size` gives the bytes of text that a job works through.


def batch_size(wildcards):
    return batches()[wildcards.batch].text_size


def part_size(wildcards):
    return parts()[wildcards.part].text_size


def corpus_size(wildcards):
    return sum(batch.text_size for batch in batches().values())


def merges_size(wildcards):
    arm = family_arm(wildcards)
    return min(training_size(arm), arms[arm].options.sample_chars)


def sample_size(model):
    return TRAIN_CHARS[model] + settings.evaluation.heldout_chars


def log_size(wildcards):
    return batches("logs")[wildcards.batch].text_size


def common_size(wildcards):
    return sum(batch.text_size for batch in common_batches(wildcards))


@cache
def log_table_megabytes():
    """A guess at the tables of ids and of common rows. Ali-CCP has 10M ids."""
    logs, common = (sum(b.text_size for b in project.batches(role)) for role in ("logs", "common"))
    ids = min((logs + common) // 40, 10_000_000) if ID_TABLE else 0
    return (80 * ids + common // 25) // MIB


def log_tables(wildcards):
    return log_table_megabytes()


@inspected
def encoding_priority(wildcards):
    """Slow jobs start first, so that none is left to run alone at the end."""
    arm = arms[wildcards.arm]
    if arm.kind == "char":
        return 1
    return 2 if arm.kind == "word" else 3 + (arm.size or 0) / 1e6


def threads(size, jobs):
    """Snakemake starts a job only when all its threads are free, so rival jobs take half each."""

    @inspected
    def count(wildcards):
        cores = workflow.resource_settings.cores or 1
        share = (
            (cores // 2 if jobs() > 1 else cores)
            if project.is_submitter and workflow.local_exec
            else 8
        )
        return max(min(share, -(-size(wildcards) // settings.piece_bytes), 16), 1)

    return count


def memory(base, size=lambda wildcards: 0, per_piece=0, per_byte=0, more=lambda wildcards: 0):
    """Megabytes: a base, multiples of a piece for each thread and of the whole input, and more."""

    @inspected
    def megabytes(wildcards, threads, attempt):
        piece = min(size(wildcards), settings.piece_bytes)
        varying = per_piece * piece * threads + per_byte * size(wildcards)
        return int(base + more(wildcards) + varying / MIB) << attempt - 1

    return megabytes


def minutes(base=10, size=lambda wildcards: 0, per_gb=0):
    @inspected
    def runtime(wildcards, attempt):
        return int(base + per_gb * size(wildcards) / 1e9) << attempt - 1

    return runtime
