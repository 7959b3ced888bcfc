"""Planning the jobs from a corpus to its shards."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from zhtok.arms.kinds import bpe
from zhtok.arms.vocabulary import FILE_NAMES
from zhtok.config import Config
from zhtok.corpus.discover import FileGroup, batch_groups
from zhtok.files import digest_of
from zhtok.user_dict import UserWords
from zhtok.workflow.jobs import ONLY, Plan, PlannedJob
from zhtok.workflow.plan_inputs import Inputs
from zhtok.workflow.validate import Arm


@dataclass
class Lane:
    """One job's share of a batch's pieces. Only a file too large for one job has several."""

    name: str
    batch: PlannedJob
    pieces: slice
    size: int
    is_training: bool


class TextPlan:
    def __init__(
        self,
        plan: Plan,
        config: Config,
        arms: list[Arm],
        inputs: dict[str, Inputs],
        demo: PlannedJob | None,
    ) -> None:
        self.plan, self.config, self.arms, self.demo = plan, config, arms, demo
        self.inputs = inputs
        self.lanes: list[Lane] = []
        self.batches: list[PlannedJob] = []
        self._plan_batches(inputs["corpus"].groups)
        self.modules = {arm.name: (f"zhtok.arms.kinds.{arm.kind}",) for arm in arms}
        self.vocabularies = {arm.name: self._vocabulary(arm) for arm in arms}
        self.shards = {arm.name: [self._encode(arm, lane) for lane in self.lanes] for arm in arms}
        self.manifest = self._manifest()

    def _plan_batches(self, groups: list[FileGroup]) -> None:
        """Evaluation-only text has batches of its own, so that adding some retrains nothing."""
        config = self.config
        reads: list[PlannedJob] = []
        settings = {key: getattr(config, key) for key in ("piece_bytes", "heldout", "normalize")}
        for prefix, is_training in (("text", True), ("eval", False)):
            chosen = [group for group in groups if group.source.eval_only != is_training]
            for number, members in enumerate(batch_groups(chosen, config.job_bytes)):
                name, size = f"{prefix}{number}", sum(group.text_size for group in members)
                arguments = {"groups": members, **settings}
                read = batch = self.plan.add(
                    "read", name, arguments=arguments, needs={"demo": self.demo}, size=size
                )
                if config.deduplicate:
                    needs = {"batch": read, "earlier": reads.copy()}
                    batch = self.plan.add("deduplicate", name, needs=needs, size=size)
                reads.append(read)
                self.batches.append(batch)
                count = max(1, -(-size // config.job_bytes))
                self.lanes += [
                    Lane(
                        f"{name}.{lane}",
                        batch,
                        slice(lane, None, count),
                        size // count,
                        is_training,
                    )
                    for lane in range(count)
                ]

    def _segments(self, user_words: UserWords | None, lane: Lane) -> PlannedJob | None:
        if user_words is None:
            return None
        name = f"{digest_of(user_words)[:8] if user_words else 'jieba'}.{lane.name}"
        return self.plan.jobs.get(("segment", name)) or self.plan.add(
            "segment",
            name,
            arguments={"lane": lane.pieces, "user_words": user_words},
            needs={"batch": lane.batch},
            size=lane.size,
        )

    def _training_text(self, arm: Arm) -> tuple[dict[str, Any], int]:
        lanes = [lane for lane in self.lanes if lane.is_training]
        batches = list({lane.batch.name: lane.batch for lane in lanes}.values())
        segments = list(filter(None, (self._segments(arm.user_words, lane) for lane in lanes)))
        return {"batches": batches, "segments": segments}, sum(lane.size for lane in lanes)

    def _merges(self, arm: Arm) -> PlannedJob | None:
        """One job for all the BPE arms that differ only in size."""
        if not isinstance(arm.options, bpe.Options):
            return None
        name, options = f"bpe-{arm.family[:8]}", replace(arm.options, size=1)
        largest = max(other.size for other in self.arms if other.family == arm.family)
        needs, size = self._training_text(arm)
        return self.plan.jobs.get(("learn_merges", name)) or self.plan.add(
            "learn_merges",
            name,
            arguments={"options": options, "user_words": arm.user_words},
            needs=needs,
            modules=self.modules[arm.name],
            size=min(size, options.sample_chars),
            extent=("size", largest),
        )

    def _vocabulary(self, arm: Arm) -> PlannedJob:
        if arm.frozen:
            files = [arm.frozen / name for name in FILE_NAMES if (arm.frozen / name).exists()]
            contents = self.plan.digests.of_all(files)
            return self.plan.add(
                "vocab", arm.name, arguments={"frozen": arm.frozen}, contents=contents
            )
        assert arm.options
        needs, size = self._training_text(arm) if arm.options.needs_corpus else ({}, 0)
        arguments = {"options": arm.options, "user_words": arm.user_words}
        return self.plan.add(
            "vocab",
            arm.name,
            arguments=arguments | {"normalize": self.config.normalize},
            needs=needs | {"merges": self._merges(arm)},
            modules=self.modules[arm.name],
            contents=self.plan.digests.of_all(arm.options.local_files()),
            size=size,
        )

    def _encode(self, arm: Arm, lane: Lane) -> PlannedJob:
        needs = {"arm": self.vocabularies[arm.name], "batch": lane.batch}
        return self.plan.add(
            "encode",
            f"{arm.name}.{lane.name}",
            arguments={"lane": lane.pieces},
            needs=needs | {"segments": self._segments(arm.user_words, lane)},
            modules=self.modules[arm.name],
            size=lane.size,
        )

    def _exports(self) -> list[PlannedJob]:
        size = sum(lane.size for lane in self.lanes)
        return [
            self.plan.add(
                "export",
                f"{name}.{export.name}",
                arguments={"export": replace(export, arms=())},
                needs={"arm": self.vocabularies[name], "lanes": self.shards[name]},
                size=size,
            )
            for export in self.config.exports
            for name in export.arms or self.vocabularies
        ]

    def _manifest(self) -> PlannedJob:
        arms = [
            {"name": arm.name, "kind": arm.kind}
            | (asdict(arm.options) if arm.options else {"frozen": str(arm.frozen)})
            for arm in self.arms
        ]
        resolved = asdict(replace(self.config, records=None, arms=tuple(arms)))
        needs = {"batches": self.batches, "arms": self.vocabularies, "shards": self.shards}
        inputs = {role: found.listing for role, found in self.inputs.items()}
        read = [path for arm in self.arms if arm.options for path in arm.options.local_files()]
        inputs["arms"] = dict(zip(map(str, read), self.plan.digests.of_all(read), strict=True))
        return self.plan.add(
            "manifest",
            arguments={"config": resolved, "inputs": inputs},
            needs=needs | {"exports": self._exports(), "demo": self.demo},
            after=self.plan.jobs.get(("summarize_records", ONLY)),  # one clean-up at a time
        )
