# The tables and plots that the config leads to, and what their scores describe.

HAS_REFERENCES = bool(settings.gold or settings.labelled)
HAS_EXTENSIONS = any(arm.kind == "extend" for arm in arms.values())
TRAIN_CHARS = {"ngram": settings.evaluation.train_chars, "lm": settings.lm.train_chars}
HELDOUT_CHARS = {"ngram": settings.evaluation.heldout_chars}
HELDOUT_CHARS["lm"] = min(settings.lm.heldout_chars, HELDOUT_CHARS["ngram"])
ENTRIES = [f"results/metrics/vocabulary/{arm}.csv" for arm in arms]


def metric_tables():
    """A table for each function marked `@metric`, found without importing NumPy."""
    sources = (path.read_text("utf-8") for path in module_file("zhtok.metrics").parent.glob("*.py"))
    names = {name for source in sources for name in re.findall(r"@metric\ndef (\w+)", source)}
    names -= {"segmentation"} if not settings.gold else set()
    names -= {"probe"} if not settings.labelled else set()
    names -= {"extension"} if not HAS_EXTENSIONS else set()
    return [f"results/metrics/{name}.csv" for name in [*sorted(names), "differences", "overlap"]]


def plot_files(ending):
    names = ["summary", "tradeoff", "orders", "sizes"] + ["extension"] * HAS_EXTENSIONS
    names += ["sources"] * (len(settings.corpus) > 1)
    return [f"results/plots/{name}.{ending}" for name in names]


@cache
def references_digest():
    return digest_of(project.batches("gold"), project.batches("labelled"), settings.normalize)


@cache
def scores_basis(*names):
    scored = text_digest(), references_digest(), settings.evaluation
    return digest_of(scored, [(name, arm_digest(name), name in ENCODED_ARMS) for name in names])


@refusing()
def labelled_listings(wildcards):
    """A wrong column stops the run before any job, where Snakemake's Python can read the files."""
    paths = listings("labelled")
    if paths and project.is_submitter and not uses_conda:
        from zhtok.corpus.formats.blocks import check_first_records

        for group in (
            group for path in paths for group in read_listing(Path(path), LabelledSource)
        ):
            check_first_records(group)
    return paths


def compared_results(wildcards):
    tables = [*ENTRIES, *rules.compare.output.tables, rules.compare.output.summary]
    rejected = rules.read_references.output.rejected if HAS_REFERENCES else []
    return [*shard_results(wildcards), *tables, *rejected, *rules.report.output]


def score_bases():
    """A score that has another basis is out of date."""
    return {references_digest(), scores_basis(*arms), *map(scores_basis, arms)}


project.score_bases = score_bases
