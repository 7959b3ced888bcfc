from zhtok.job import run
from zhtok.metrics.measure import measure_arm

if __name__ == "__main__":
    run(measure_arm)
