from pathlib import Path

from zhtok.config.evaluation import LanguageModel
from zhtok.jobs.entry import run
from zhtok.jobs.job import Job
from zhtok.jobs.lists import items_in
from zhtok.lm.data import prepare_arm


def main(
    job: Job,
    vocabulary: Path,
    sample: Path,
    references: Path | None,
    data: Path,
    settings: LanguageModel,
    homophone_share: float,
) -> None:
    (text,) = items_in([sample])
    prepared = prepare_arm(job, settings, vocabulary.parent, text, references, homophone_share)
    job.write_list(data, [prepared])


if __name__ == "__main__":
    run(main)
