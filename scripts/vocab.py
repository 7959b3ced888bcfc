from zhtok.arms.build import build_vocabulary
from zhtok.job import run

if __name__ == "__main__":
    run(build_vocabulary)
