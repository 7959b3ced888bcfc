from zhtok.metrics.measure import measure_arm
from zhtok.job import run

if __name__ == "__main__":
    run(measure_arm)
