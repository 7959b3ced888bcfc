from zhtok.shards.encode import encode_batch
from zhtok.job import run

if __name__ == "__main__":
    run(encode_batch)
