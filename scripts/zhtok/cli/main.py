"""The `zhtok` command. Each subcommand imports what it needs, so that the others start quickly."""

import argparse
import gc
import os
import sys
from importlib import import_module
from pathlib import Path

from zhtok.collector import collector_paused
from zhtok.errors import InputError
from zhtok.version import __version__

_PACKAGE = Path(__file__).parents[1]
# A wheel carries the workflow inside the package. In a checkout it is around the package.
WORKFLOW = _PACKAGE / "bundle" if (_PACKAGE / "bundle").is_dir() else _PACKAGE.parents[1]
OWN_CONFIG = Path("zhtok.yaml")
_PRESETS = ("config", "classic", "clicklog", "aliccp", "lm-gpu")
# A subcommand is the function of its name, in one of these or else in `commands`.
_MODULES = {"init": __name__, "peek": "zhtok.cli.peek", "clean": "zhtok.cli.clean"}


def _shipped(argument: str) -> str:
    """The shipped configs and profile go by their paths in a checkout, from any folder."""
    option, equals, path = (
        argument.rpartition("=") if argument.startswith("--") else ("", "", argument)
    )
    is_shipped = path.startswith(("config/", "workflow/profiles/")) and (WORKFLOW / path).exists()
    return (
        f"{option}{equals}{WORKFLOW / path}" if is_shipped and not Path(path).exists() else argument
    )


def _run(arguments: list[str]) -> None:
    snakefile = ["--snakefile", str(WORKFLOW / "Snakefile")]
    os.execv(
        sys.executable, [sys.executable, "-m", "snakemake", *snakefile, *map(_shipped, arguments)]
    )


def init(preset: str) -> None:
    if OWN_CONFIG.exists():
        raise InputError(f"{OWN_CONFIG} exists already.")
    OWN_CONFIG.write_bytes((WORKFLOW / "config" / f"{preset}.yaml").read_bytes())
    print(f"Wrote {OWN_CONFIG}. Edit it, then: zhtok run --cores 2")


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="zhtok", description="Tokenizers for Chinese language models."
    )
    parser.add_argument("--version", action="version", version=__version__)
    add = parser.add_subparsers(dest="command", required=True, metavar="COMMAND").add_parser
    add("run", help="run the workflow here; all arguments go to Snakemake")
    start = add("init", help=f"write a commented {OWN_CONFIG}, which `run` then reads")
    start.add_argument("preset", nargs="?", choices=_PRESETS, default="config")

    peek = add(
        "peek", help="show how sources will be read: their format, fields and first documents"
    )
    peek.add_argument(
        "paths", nargs="*", help="files, folders or globs; without any, a config's sources"
    )
    peek.add_argument("--configfile", type=Path, default=OWN_CONFIG)
    for key in ("format", "encoding", "document"):
        peek.add_argument(f"--{key}", help=f"the source's `{key}`")
    peek.add_argument(
        "--text-field", action="append", help="the source's `text_field`; may be repeated"
    )

    clean = add("clean", help="delete the results that the last run's config left out")
    clean.add_argument("-n", "--dry-run", action="store_true", help="only name them")

    cut = add("cut", help="show how every arm cuts a text")
    cut.add_argument("text")
    cut.add_argument(
        "--vocab", default="results/vocab", help="an arm's folder, or a folder of them"
    )

    vocabulary = "an arm's folder, or its name under results/vocab"
    encode = add("encode", help="each line of standard input to a line of ids")
    encode.add_argument("vocab", help=vocabulary)
    encode.add_argument(
        "--add-special", action="store_true", help="put the start and end tokens around each"
    )
    decode = add("decode", help="each line of ids on standard input to text")
    decode.add_argument("vocab", help=vocabulary)
    decode.add_argument(
        "--keep-special", action="store_true", help="show padding, start and end tokens"
    )

    resize = add("resize", help="copy a transformers model, with rows for an extended vocabulary")
    resize.add_argument("model", help="a folder, or a name on the Hugging Face hub")
    resize.add_argument("arm", help=vocabulary)
    resize.add_argument("out", help="a new folder")

    diff = add("diff", help="list the entries added, removed and renumbered")
    diff.add_argument("old", help=vocabulary)
    diff.add_argument("new", help=vocabulary)
    diff.add_argument(
        "--limit", type=int, default=20, help="entries to list of each sort; 0 for all"
    )
    return parser


def main() -> None:
    if sys.argv[1:2] == ["run"]:
        _run(sys.argv[2:])
    options = vars(_parser().parse_args())
    command = options.pop("command")
    try:
        with collector_paused():
            module = import_module(_MODULES.get(command, "zhtok.cli.commands"))
        getattr(module, command)(**options)
        gc.freeze()  # spares the search for cycles at exit, a tenth of a short command's time
    except BrokenPipeError:  # the reader, such as `head`, has had enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (InputError, OSError) as error:
        sys.exit(f"zhtok: {error}")
