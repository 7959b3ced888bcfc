from zhtok.corpus.deduplicate import deduplicate_batch
from zhtok.job import run

if __name__ == "__main__":
    run(deduplicate_batch)
