from zhtok.job import run
from zhtok.shards.export import export_arm

if __name__ == "__main__":
    run(export_arm)
