from zhtok.job import run
from zhtok.report.page import write_report

if __name__ == "__main__":
    run(write_report)
