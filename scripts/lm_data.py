from zhtok.job import run
from zhtok.lm.data import prepare_arm

if __name__ == "__main__":
    run(prepare_arm)
