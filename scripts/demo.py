from zhtok.corpus.demo import write_demo
from zhtok.job import run

if __name__ == "__main__":
    run(write_demo)
