from zhtok.job import run
from zhtok.shards.encode import encode_batch

if __name__ == "__main__":
    run(encode_batch)
