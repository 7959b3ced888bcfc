from zhtok.lm.train import train_run
from zhtok.job import run

if __name__ == "__main__":
    run(train_run)
