# Which arms are exported in which forms.

EXPORT_FILES = {
    "blend": ["export.json", "blend.json"],
    "bert": HUGGINGFACE_FILES,
    "gguf": ["vocab.gguf"],
    "tiktoken": ["vocab.tiktoken", "encoding.json"],
}


@cache
def traits(name):
    """For someone else's tokenizer this takes its files, or the folder that an earlier run made."""
    arm, built = arms[name], Path(f"results/vocab/{name}")
    if not isinstance(arm.options, SourceOptions):
        return traits_of_options(arm.options, settings.normalize)
    is_built = (built / "arm.json").exists() and not arm.options.local_files()
    is_built = is_built and read_json(built / "arm.json")["about"]["options"] == to_json(
        arm.options
    )
    if arm.frozen or is_built:
        vocabulary = read_vocabulary(arm.frozen or built)
    elif arm.options.split or not find_spec("tokenizers"):  # under conda, the job finds out
        patterns = patterns_of(arm.options.split or "gpt2")
        return Traits(
            {"eos"} if arm.options.split else arm.options.roles,
            True,
            patterns,
            bool(settings.normalize),
        )
    else:
        vocabulary = load_vocabulary(arm.options, name)
    return traits_of_outside(vocabulary, settings.normalize, gets_bytes=arm.kind == "extend")


@cache
@refusing()
def exports():
    """By arm and form. A bare format passes over the arms that it cannot express, and names them."""
    chosen = {}
    for export in settings.exports:
        asked = export.arms or (ENCODED_ARMS if export.needs_shards else arms)
        is_plain = export.format in ROW_FORMATS and not export.needed_roles
        reasons = {arm: not is_plain and obstacle(export, traits(arm)) for arm in asked}
        unfit = {arm: reason for arm, reason in reasons.items() if reason}
        if unfit and (export.arms or len(unfit) == len(asked)):
            arm, reason = next(iter(unfit.items()))
            remedy = "List only arms that suit it under the export's `arms:`"
            raise InputError(f"Export {export.name}: arm {arm} {reason}. {remedy}.")
        for reason in dict.fromkeys(unfit.values()):
            names = ", ".join(arm for arm in unfit if unfit[arm] == reason)
            say(f"zhtok: export {export.name} passes over each arm that {reason}: {names}.")
        chosen |= {(arm, export.name): export for arm in asked if arm not in unfit}
    return chosen


def export_settings(wildcards, form=None):
    form = form or wildcards.form
    named = [
        each
        for each in settings.exports
        if each.name == form and wildcards.arm in (each.arms or arms)
    ]
    return to_json(named[-1] if named else Export(format=form))


def exported(wildcards=None):
    return [
        f"results/exports/{arm}/{form}/{name}"
        for arm, form in exports()
        for name in EXPORT_FILES.get(form, ["export.json"])
    ]
