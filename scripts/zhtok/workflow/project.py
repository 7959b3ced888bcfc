"""The working directory as one call of Snakemake sees it, and what precedes and follows the jobs.

Hooks would not do for that: `module` and `--no-hooks` skip them.
"""

import atexit
import gc
import json
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import chdir, contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any

from snakemake.common.configfile import load_configfile

from zhtok import layout
from zhtok.clicklogs.vocabulary import IdHeader, frozen_header
from zhtok.config.sources import Source
from zhtok.config.validate import validate_arms, validate_config
from zhtok.corpus.input_file import root_of
from zhtok.errors import InputError
from zhtok.files import read_json, remove, write_bytes, write_json
from zhtok.jobs import warm
from zhtok.workflow import history, terminal, tidy
from zhtok.workflow.archive import RECORD_IDS, archive_vocabularies
from zhtok.workflow.batches import Batch, list_sources, with_demo
from zhtok.workflow.digests import DigestCache
from zhtok.workflow.ending import show_results
from zhtok.workflow.lock import take_folder
from zhtok.workflow.terminal import say
from zhtok.workflow.unclaimed import described, left_out

LIBRARY = layout.WORK / "lib"  # lets a conda environment import this package and no other
_LISTINGS = layout.WORK / "listings"
_SENT_CONFIG = layout.WORK / "config.json"  # for Snakemake on a cluster's nodes


@contextmanager
def refusing() -> Iterator[None]:
    """Ends the call with just the message, where Snakemake would add a traceback."""
    try:
        yield
    except (InputError, OSError) as error:
        sys.exit(f"zhtok: {error}")


class Project:
    @refusing()
    def __init__(self, workflow: Any, raw_config: dict[str, Any]) -> None:
        gc.freeze()  # or each full collection, and the exit, would walk all of Snakemake's modules
        self._workflow, self._raw_config = workflow, raw_config
        self.root = Path(str(workflow.current_basedir))
        self.is_submitter = workflow.is_main_process  # and not a job on a cluster's node
        # This is before the executor is known, so that the libraries load while the graph is built.
        may_fork = not (
            workflow.output_settings.dryrun or workflow.deployment_settings.deployment_method
        )
        self._forking = warm.start(self.root / "scripts") if self.is_submitter and may_fork else {}
        is_module = Path(workflow.basedir).resolve() != self.root.resolve()
        if is_module and os.path.exists(
            "zhtok.yaml"
        ):  # a module's `config:` turns `configfile:` off
            self._raw_config = raw_config = load_configfile("zhtok.yaml") | raw_config
        if not self.is_submitter and _SENT_CONFIG.exists():
            run, raw_config = read_json(_SENT_CONFIG)
            if os.environ.get("ZHTOK_RUN", run) != run:
                raise InputError("this job belongs to a run that has ended.")
        config = validate_config(raw_config)
        self.is_demo = config.corpus is None
        self.config = with_demo(config) if self.is_demo else config
        self.arms = {arm.name: arm for arm in validate_arms(config)}
        self.digests = DigestCache(Path(".snakemake/zhtok/digests.json").absolute())
        self.outputs: dict[str, list[str]] = {}  # of each job in the graph
        # The rule files set these, to say which results the config wants. See `unclaimed`.
        self.claims: Callable[[], list[str]] = list
        self.score_bases: Callable[[], set[str]] = set
        self._current_bases: set[str] = set()
        self._batches: dict[str, list[Batch]] = {}
        self._files: dict[str, dict[str, Any]] = {}  # by role, as in `history.LastRun`
        self._unread: dict[str, list[str]] = {}  # by role
        self._started: set[str] = set()
        self._terminal = terminal.Terminal(workflow, is_module)

    @cached_property
    def is_dry_run(self) -> bool:
        return self._workflow.dryrun

    @cached_property
    def _runs_jobs(self) -> bool:
        workflow = self._workflow  # it has no executor for --summary, --report and the like
        return bool(workflow.executor_plugin) and not (workflow.dryrun or workflow.touch)

    def is_forced(self, rule: str) -> bool:
        asked = self._workflow.dag_settings
        return self._runs_jobs and (asked.forceall or rule in asked.forcerun)

    @cached_property
    def _has_folder(self) -> bool:
        has_folder = self.is_submitter and take_folder(Path.cwd(), wait_for_jobs=self._runs_jobs)
        if self.is_submitter and self._runs_jobs:
            if not has_folder:
                raise InputError(f"another run is at work in {Path.cwd()}.")
            if self._workflow.local_exec:  # the limit's last timer would delay the exit by a second
                self._workflow.scheduling_settings.max_jobs_per_timespan = None
                os.environ.update(self._forking)
            os.environ["ZHTOK_RUN"] = run = os.urandom(8).hex()
            write_json(_SENT_CONFIG, [run, self._raw_config])
            remove(layout.FAILURES)
            remove(LIBRARY)
            LIBRARY.mkdir()
            (LIBRARY / "zhtok").symlink_to(Path(__file__).parents[1])
            atexit.register(self._finish, Path.cwd())
        return has_folder

    def write(self, path: Path, content: bytes) -> str:
        """A dry run beside a real one changes no file under that one's jobs."""
        if self._has_folder or not path.exists():
            write_bytes(path, content)
        return str(path)

    def sources(self, role: str) -> tuple[Source, ...]:
        if role not in ("logs", "common"):
            return getattr(self.config, role)
        if not (records := self.config.records):
            return ()
        return records.input if role == "logs" else records.common_sources

    @cached_property
    def frozen_ids(self) -> IdHeader | None:
        """The header of the click logs' frozen vocabulary."""
        with refusing():
            return frozen_header(self.config.records) if self.config.records else None

    def batches(self, role: str = "corpus") -> list[Batch]:
        """Files are found and hashed on first use, so a target pays only for those it needs."""
        if role not in self._batches:
            with refusing():
                if self.is_submitter:
                    self._list(role)
                listed = read_json(_LISTINGS / role / "batches.json")
            self._batches[role] = [Batch(**batch) for batch in listed]
        return self._batches[role]

    def _list(self, role: str) -> None:
        folder, sources = _LISTINGS / role, self.sources(role)
        contents = list_sources(folder, sources, role, self.config, self.digests)
        for path, content in contents.items():
            self.write(path, content)
        self.digests.save()
        found = json.loads(contents[folder / "files.json"])
        self._unread[role] = [
            str(root / name)
            for source in sources
            for root in [root_of(source.path)]
            for name in found[source.name]["not_read"]
        ]
        terminal.name_unread(self._unread[role])
        self._files[role] = {
            s.name: {"path": s.path, "files": found[s.name]["files"]} for s in sources
        }

    def start(self, role: str) -> None:
        """While the graph is built, and so before Snakemake deletes any job's outputs."""
        if self._has_folder and role not in self._started:
            self._started.add(role)
            self.batches(role)
            last = history.recall()
            (self._start_text if role == "corpus" else self._start_logs)(last)
            if not self.is_dry_run:
                last["announced"] = archive_vocabularies() | last["announced"]
            if self._runs_jobs:
                write_json(layout.LAST_RUN, last)

    def _start_logs(self, last: history.LastRun) -> None:
        digest = self.frozen_ids["digest"] if self.frozen_ids else None
        if not self.config.replace:
            history.check_ids_stay_frozen(last, {RECORD_IDS: digest})
            history.check_no_folder_is_emptied(last["logs"], self._files["logs"])
        last["logs"] = self._files["logs"]
        last["frozen"] = {k: v for k, v in (last["frozen"] | {RECORD_IDS: digest}).items() if v}

    def _start_text(self, last: history.LastRun) -> None:
        corpus = self._files["corpus"]
        frozen = {name: arm.header and arm.header["digest"] for name, arm in self.arms.items()}
        if not self.config.replace:
            history.check_nothing_is_lost(last, corpus, frozen)
            history.check_no_file_is_passed_over(last["corpus"], corpus, self._unread["corpus"])
        if self._runs_jobs:
            say(history.changes(last, corpus))
            self._current_bases = self.score_bases()  # at exit, no thread could hash their files
        kept = {arm: digest for arm, digest in (last["frozen"] | frozen).items() if digest}
        last.update({"corpus": corpus, "frozen": kept, "claimed": self.claims()})

    def _finish(self, folder: Path) -> None:
        with chdir(folder):
            self.digests.save()
            archived = archive_vocabularies()  # so that deleting results/ loses none either
            if not self._terminal.has_succeeded:
                terminal.show_failures()
                return
            if self._terminal.done:
                tidy.tidy(self.outputs, self._current_bases)
            show_results(self.outputs)
            if self._started:
                self._announce(archived)

    def _announce(self, archived: dict[str, str]) -> None:
        last = history.recall()
        terminal.name_replaced(last["announced"], archived)
        last["announced"] = archived
        if "corpus" in self._started:
            last["claimed"] = self.claims()
            terminal.name_left_out(described(left_out(last["claimed"])))
        write_json(layout.LAST_RUN, last)
