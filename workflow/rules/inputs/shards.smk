# The files that the target `shards` makes.

ENCODED_ARMS = [arm for arm in arms if settings.shards is None or arm in settings.shards]
EXPORTS = {(arm, each.name): each for each in settings.exports for arm in each.arms or ENCODED_ARMS}
SHARDS = [f"results/shards/{arm}/shards.json" for arm in ENCODED_ARMS]
EXPORTED = [f"results/exports/{arm}/{form}/export.json" for arm, form in EXPORTS]


def resolved_config(wildcards):
    described = [
        {"name": name, "kind": arm.kind}
        | ({"frozen": str(arm.frozen)} if arm.frozen else asdict(arm.options))
        for name, arm in arms.items()
    ]
    return asdict(replace(settings, records=None, replace=False, arms=described))


def files_of_trained_arms(wildcards):
    trained = (name for name in arms if not arms[name].frozen)
    return {path: digest for name in trained for path, digest in arm_files(name).items()}


def shard_results(wildcards):
    vocabularies = [path for arm in arms for path in vocabulary_files(arm)]
    return [*vocabularies, *SHARDS, *EXPORTED, *rules.manifest.output]
