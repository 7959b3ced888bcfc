from zhtok.job import run
from zhtok.metrics.sample import write_sample

if __name__ == "__main__":
    run(write_sample)
