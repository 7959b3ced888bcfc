from zhtok.shards.export import export_arm
from zhtok.job import run

if __name__ == "__main__":
    run(export_arm)
