# The corpus's batches, parts and pieces.

DEMO = ["zhtok-work/demo/files.list"] * project.is_demo
PIECES = f"zhtok-work/{'distinct' if settings.deduplicate else 'pieces'}/{{}}.list"


@cache
def batches(role="corpus"):
    return {batch.name: batch for batch in project.batches(role)}


@cache
def parts():
    return parts_of(project.batches(), settings.job_bytes)


def listings(role):
    return [f"zhtok-work/listings/{role}/{name}.json" for name in batches(role)]


def file_digests(role):
    project.batches(role)
    return f"zhtok-work/listings/{role}/files.json"


def pieces_of(chosen):
    return [PIECES.format(batch.name) for batch in chosen]


def all_pieces(wildcards):
    return pieces_of(batches().values())


@inspected
def part_pieces(wildcards):
    return pieces_of(parts()[wildcards.part].batches)


@inspected
def part_share(wildcards):
    return parts()[wildcards.part].share


@inspected
def part_basis(wildcards):
    return " ".join(part_pieces(wildcards))


def earlier_batches(wildcards):
    return list(batches())[: list(batches()).index(wildcards.batch)]


@cache
def training_batches():
    return [batch for batch in batches().values() if not batch.eval_only]


@cache
def text_digest(for_training=False):
    chosen = training_batches() if for_training else project.batches()
    reading = settings.heldout, settings.normalize, settings.deduplicate
    return digest_of(chosen, reading, settings.piece_bytes)


def skips_bad(*roles):
    return any(source.skip_bad for role in roles for source in project.sources(role))
