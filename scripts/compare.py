from zhtok.job import run
from zhtok.metrics.compare import compare_arms

if __name__ == "__main__":
    run(compare_arms)
