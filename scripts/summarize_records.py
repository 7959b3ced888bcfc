from zhtok.records.summary import summarize
from zhtok.job import run

if __name__ == "__main__":
    run(summarize)
