# What each arm is made from.

WEIGHTS = {each.name: each.weight for each in settings.corpus if each.weight != 1}


@cache
def dictionary_name(arm):
    words = arms[arm].user_words
    return None if words is None else digest_of(words)[:8] if words else "jieba"


@cache
def dictionary_file(name):
    """The user's additions to jieba's dictionary, parsed, so that saving them again is no change."""
    words = next(arms[arm].user_words for arm in arms if dictionary_name(arm) == name)
    return project.write(Path(f"zhtok-work/dictionaries/{name}/words.json"), json_bytes(words))


def words_of(arm, part_names):
    name = dictionary_name(arm)
    return [f"zhtok-work/words/{name}/{part}.list" for part in part_names if name]


@inspected
def encoding_words(wildcards):
    return words_of(
        wildcards.arm, [wildcards.part] * arms[wildcards.arm].options.encodes_with_jieba
    )


def is_trained(arm):
    return not arms[arm].frozen and arms[arm].options.needs_corpus


def training_pieces(arm):
    return pieces_of(training_batches()) if is_trained(arm) else []


def training_words(arm):
    names = (name for name, part in parts().items() if not part.batches[0].eval_only)
    return words_of(arm, names) if is_trained(arm) else []


def training_dictionary(arm):
    name = is_trained(arm) and dictionary_name(arm)
    return dictionary_file(name) if name else []


def training_size(arm):
    return sum(batch.text_size for batch in training_batches()) if is_trained(arm) else 0


@cache
def families():
    """The BPE arms that differ only in size, named by their options and their training text."""
    found = {}
    for name, arm in arms.items():
        if is_trained(name) and hasattr(kind_module(arm.kind), "learn_merges"):
            found.setdefault(family_digest(name)[:12], []).append(name)
    return found


def family_arm(wildcards):
    return families()[wildcards.family][0]


def family_options(wildcards):
    options = arms[family_arm(wildcards)].options
    return to_json(options) | {options.size_key: int(wildcards.size)}


def merges_for(wildcards):
    """Merges that reach the arm's size will do, so adding a larger arm retrains no smaller one."""
    for family, members in families().items():
        if wildcards.arm in members:
            paths = Path("zhtok-work/merges").glob(f"{family}-*.json")
            sizes = [int(path.stem.rpartition("-")[2]) for path in paths]
            enough = [size for size in sizes if size >= arms[wildcards.arm].size]
            size = min(enough, default=max(arms[name].size for name in members))
            return f"zhtok-work/merges/{family}-{size}.json"
    return []


def frozen_folder(wildcards):
    return arms[wildcards.arm].frozen and str(arms[wildcards.arm].frozen)


@cache
@refusing()
def arm_files(arm):
    """The files that an arm is made from, besides the corpus, with their digests."""
    paths = arms[arm].options.local_files()
    if frozen := arms[arm].frozen:
        paths = [
            frozen / name for name in OWN_FILES + HUGGINGFACE_FILES if (frozen / name).exists()
        ]
    return dict(zip(map(str, paths), project.digests.of_all(paths)))


@cache
def family_digest(arm):
    """Of all that an arm is made from, but for its size."""
    dictionary = getattr(arms[arm].options, "user_dict", None)  # it counts by its words
    dictionary = dictionary and str(Path(dictionary).expanduser())
    files = [digest for path, digest in arm_files(arm).items() if path != dictionary]
    text = is_trained(arm) and (text_digest(True), WEIGHTS)
    return digest_of(arms[arm].family, files, text, settings.normalize)


def arm_digest(arm):
    return digest_of(family_digest(arm), arms[arm].size)


def vocabulary_files(arm):
    names = OWN_FILES + HUGGINGFACE_FILES * arms[arm].options.has_tokenizer_json
    return [f"results/vocab/{arm}/{name}" for name in names]
