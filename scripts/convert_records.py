from zhtok.job import run
from zhtok.records.convert import convert_batch

if __name__ == "__main__":
    run(convert_batch)
