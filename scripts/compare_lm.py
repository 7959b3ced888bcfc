from zhtok.lm.compare import compare_runs
from zhtok.job import run

if __name__ == "__main__":
    run(compare_runs)
