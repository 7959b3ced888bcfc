from zhtok.job import run
from zhtok.lm.compare import compare_runs

if __name__ == "__main__":
    run(compare_runs)
