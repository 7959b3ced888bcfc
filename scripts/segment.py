from zhtok.corpus.segment import segment_batch
from zhtok.job import run

if __name__ == "__main__":
    run(segment_batch)
