from zhtok.job import run
from zhtok.shards.manifest import write_manifest

if __name__ == "__main__":
    run(write_manifest)
