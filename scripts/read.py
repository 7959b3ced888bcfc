from zhtok.corpus.read import read_batch
from zhtok.job import run

if __name__ == "__main__":
    run(read_batch)
