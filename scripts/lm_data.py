from zhtok.lm.data import prepare_arm
from zhtok.job import run

if __name__ == "__main__":
    run(prepare_arm)
