# The files that the target `shards` makes.

ENCODED_ARMS = [arm for arm in arms if settings.shards is None or arm in settings.shards]
SHARDS = [f"results/shards/{arm}/shards.json" for arm in ENCODED_ARMS]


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
    return [*vocabularies, *SHARDS, *exported(), *rules.manifest.output]
