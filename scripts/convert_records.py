from zhtok.records.convert import convert_batch
from zhtok.job import run

if __name__ == "__main__":
    run(convert_batch)
