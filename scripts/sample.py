from zhtok.metrics.sample import write_sample
from zhtok.job import run

if __name__ == "__main__":
    run(write_sample)
