from zhtok.job import run
from zhtok.lm.train import train_run

if __name__ == "__main__":
    run(train_run)
