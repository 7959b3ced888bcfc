from zhtok.shards.manifest import write_manifest
from zhtok.job import run

if __name__ == "__main__":
    run(write_manifest)
