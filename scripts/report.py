from zhtok.report.page import write_report
from zhtok.job import run

if __name__ == "__main__":
    run(write_report)
