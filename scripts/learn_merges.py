from zhtok.arms.build import learn_merges
from zhtok.job import run

if __name__ == "__main__":
    run(learn_merges)
