from zhtok.job import run
from zhtok.metrics.references import write_references

if __name__ == "__main__":
    run(write_references)
