from zhtok.metrics.compare import compare_arms
from zhtok.job import run

if __name__ == "__main__":
    run(compare_arms)
