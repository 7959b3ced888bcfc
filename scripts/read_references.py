from zhtok.metrics.references import write_references
from zhtok.job import run

if __name__ == "__main__":
    run(write_references)
