"""From the mapping that Snakemake read to a `Config` and its arms, or to one clear message."""

import difflib
from dataclasses import dataclass, fields, replace
from functools import cache, cached_property
from pathlib import Path
from typing import Any, TypeVar, get_type_hints

from pydantic import TypeAdapter, ValidationError

from zhtok import layout
from zhtok.arms.kinds import KINDS, kind_module
from zhtok.arms.options import BUILT_IN, ArmOptions
from zhtok.arms.vocabulary import Header, user_words_in
from zhtok.config import OVERALL, Config, section_in, to_json
from zhtok.config.sections import FolderName
from zhtok.config.sources import Source
from zhtok.corpus.input_file import root_of
from zhtok.errors import InputError
from zhtok.files import digest_of, read_json
from zhtok.words.user_dict import UserWords

Model = TypeVar("Model")


@dataclass(frozen=True)
class Arm:
    name: str
    options: ArmOptions
    user_words: UserWords | None
    frozen: Path | None = None  # the folder to load it from, if it is not trained
    header: Header | None = None  # of that folder

    @property
    def kind(self) -> str:
        return self.options.kind

    @property
    def size(self) -> int:
        return getattr(self.options, self.options.size_key, 0)

    @cached_property
    def family(self) -> str:
        """Equal for arms that differ only in size."""
        return digest_of(
            self.kind, to_json(self.options) | {self.options.size_key: 0}, self.user_words
        )


def _choices(word: object, valid: list[str]) -> str:
    close = difflib.get_close_matches(str(word), valid, 1)
    return f"{f'Did you mean {close[0]}? ' if close else ''}Valid choices: {', '.join(valid)}."


def _describe(model: Any, problem: Any, where: str) -> str:
    path = problem["loc"]
    place = where + "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in path)
    if problem["type"] in ("unexpected_keyword_argument", "invalid_key"):
        for part in path[:-1]:
            model = section_in(get_type_hints(model)[part]) if isinstance(part, str) else model
        return f"{place}: unknown key. {_choices(path[-1], [each.name for each in fields(model)])}"
    message = problem["msg"].removeprefix("Value error, ")
    if problem["type"] == "string_type":
        return f"{place}: {message}. Put it in quotes; YAML read it as {problem['input']!r}."
    shown = "" if isinstance(problem["input"], dict) else f" (got {problem['input']!r})"
    return f"{place}: {message}{shown}."


_adapter: Any = cache(TypeAdapter)


def _build(model: type[Model], data: object, where: str) -> Model:
    try:
        built: Model = _adapter(model).validate_python(data)
    except ValidationError as error:
        problems = [_describe(model, problem, where) for problem in error.errors()]
        raise InputError("\n".join(problems)) from None
    return built


def _listed(value: object, key: str) -> list[Any]:
    """One entry may stand for a list, and a string for an entry with just `key`."""
    entries = value if isinstance(value, list | tuple) else [value]
    return [{key: entry} if isinstance(entry, str) else entry for entry in entries]


def _named(sources: tuple[Source, ...], where: str) -> Any:
    """A source without a name is named after its file or folder."""

    def short_name(source: Source) -> str:
        path = Path(source.path).expanduser()
        name = (path if path.is_file() else root_of(source.path)).name.partition(".")[0]
        return source.name or name

    names = [short_name(source) for source in sources]
    if where == "corpus" and len(sources) == 1:
        names = [sources[0].name or where]
    names = [
        name
        if source.name or (name not in ("", OVERALL) and names.count(name) == 1)
        else source.path
        for name, source in zip(names, sources, strict=True)
    ]
    if clashes := [name for name in names if name == OVERALL or names.count(name) > 1]:
        raise InputError(
            f"config.{where}: the name {clashes[0]!r} is taken. Choose another `name:`."
        )
    return tuple(replace(source, name=name) for name, source in zip(names, sources, strict=True))


def validate_config(raw: dict[str, Any]) -> Config:
    data = dict(raw)
    shorthands = {"corpus": "path", "gold": "path", "labelled": "path", "exports": "format"}
    for key, entry_key in (shorthands | {"arms": "name"}).items():
        if key in data:
            value = (
                data[key].split(",")
                if key in ("arms", "exports") and isinstance(data[key], str)
                else data[key]
            )
            if key in ("corpus", "arms") and not value:
                raise InputError(f"config.{key}: is empty. Fill it in, or leave the key out.")
            data[key] = _listed(value, entry_key)
    if isinstance(data.get("shards"), str):
        data["shards"] = data["shards"].split(",")
    if isinstance(records := data.get("records"), dict) and "input" in records:
        data["records"] = records | {"input": _listed(records["input"], "path")}
    config = _build(Config, data, "config")
    if config.records:
        logs = _named(config.records.input, "records.input")
        config = replace(config, records=replace(config.records, input=logs))
    corpus = config.corpus and _named(config.corpus, "corpus")
    gold, labelled = _named(config.gold, "gold"), _named(config.labelled, "labelled")
    return replace(config, corpus=corpus, gold=gold, labelled=labelled)


def _frozen_folders(config: Config) -> dict[str, Path]:
    if config.vocab_from is None:
        return {}
    root = Path(config.vocab_from).expanduser()
    if root.resolve().is_relative_to(layout.VOCAB.resolve()):
        raise InputError(f"config.vocab_from: a run rewrites {root}. Copy it, and name the copy.")
    folders = {path.parent.name: path.parent for path in sorted(root.glob("*/vocab.json"))}
    if not folders:
        raise InputError(f"config.vocab_from: {root} is not a copy of results/vocab.")
    return {name: folders[name] for name in [*BUILT_IN, *folders] if name in folders}


def _swept(entry: dict[str, Any]) -> list[dict[str, Any]]:
    entry = {"name": entry.get("kind")} | entry
    key = "add" if entry.get("kind") == "extend" else "size"
    if not isinstance(entry.get(key), list):
        return [entry]
    base = BUILT_IN.get(str(entry["name"]), {}) if "kind" not in entry else {}
    return [base | entry | {"name": f"{entry['name']}-{size}", key: size} for size in entry[key]]


def _options(name: str, settings: dict[str, Any], known_names: list[str]) -> ArmOptions:
    where = f"config.arms.{name}"
    if "kind" not in settings:
        if name not in BUILT_IN:
            own = "An arm of your own needs a `kind:`."
            raise InputError(f"{where}: unknown arm. {_choices(name, known_names)} {own}")
        settings = BUILT_IN[name] | settings
    if (kind := settings.pop("kind")) not in KINDS:
        raise InputError(f"{where}.kind: unknown kind {kind!r}. {_choices(kind, list(KINDS))}")
    options: ArmOptions = _build(kind_module(kind).Options, settings, where)
    return options


def _frozen_arm(name: str, settings: dict[str, Any], folder: Path, config: Config) -> Arm:
    header, words = read_json(folder / "arm.json"), user_words_in(read_json(folder / "model.json"))
    if header["normalize"] != config.normalize:
        raise InputError(
            f"{folder} needs `normalize: {header['normalize'] or 'null'}` in the config."
        )
    trained = {"kind": header["kind"]} | header["about"]["options"]
    options = _options(name, trained.copy(), [])
    if settings:
        asked = _options(name, settings.copy() if "kind" in settings else trained | settings, [])
        differing = [
            key
            for key in settings
            if key in trained and getattr(asked, key, None) != getattr(options, key)
        ]
        has_words = "user_dict" in settings and options.encodes_with_jieba
        differing += ["user_dict"] * (has_words and asked.user_words() != words)
        if differing:
            raise InputError(
                f"config.arms.{name}: {folder} was trained with another {differing[0]}. "
                "To train a new arm, give it a new name."
            )
    return Arm(name, options, words, folder, header)


def validate_arms(config: Config) -> list[Arm]:
    frozen = _frozen_folders(config)
    arms: list[Arm] = []
    for listed in config.arms or [{"name": name} for name in frozen or BUILT_IN]:
        for entry in _swept(listed):
            if "/" in str(entry["name"]) and "kind" not in entry:
                example = f"{{name: baseline, kind: pretrained, source: {entry['name']}}}"
                raise InputError(f"config.arms: write a pretrained arm as {example}.")
            name = _build(FolderName, entry.pop("name"), "config.arms: name")
            if name.casefold() in (arm.name.casefold() for arm in arms):
                raise InputError(f"config.arms: two arms are named {name!r}.")
            if name in frozen:
                arms.append(_frozen_arm(name, entry, frozen[name], config))
            else:
                options = _options(name, entry, list(BUILT_IN | frozen))
                arms.append(Arm(name, options, options.user_words()))
    names = [arm.name for arm in arms]
    if unknown := [name for name in config.shards or () if name not in names]:
        raise InputError(f"config.shards: no arm {unknown[0]!r}. {_choices(unknown[0], names)}")
    for export in config.exports:
        known = names if config.shards is None or not export.needs_shards else list(config.shards)
        if unknown := [name for name in export.arms if name not in known]:
            lack = "shards for the arm" if unknown[0] in names else "arm"
            raise InputError(
                f"config.exports: no {lack} {unknown[0]!r}. {_choices(unknown[0], known)}"
            )
    return arms
