from zhtok.job import run
from zhtok.records.summary import summarize

if __name__ == "__main__":
    run(summarize)
