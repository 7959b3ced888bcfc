# In: pieces, vocabularies and shards. Out: results/metrics/, results/plots/ and the report.


rule sample:
    """Draw the text that every arm is scored on, and find its repeats."""
    input:
        session.inputs("sample"),
    output:
        receipt="zhtok-work/receipts/sample/{job}.json",
    log:
        "zhtok-work/logs/sample/{job}.log",
    benchmark:
        "zhtok-work/benchmarks/sample/{job}.tsv"
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=session.memory("sample", base=500, per_byte=30),
        runtime=session.minutes("sample", per_gb=30),
    params:
        key=session.key("sample"),
    shell:
        session.command("scripts/sample.py")


rule read_references:
    """Read the gold segmentation and the labelled text."""
    input:
        session.inputs("read_references"),
    output:
        receipt="zhtok-work/receipts/read_references/all.json",
    log:
        "zhtok-work/logs/read_references.log",
    localrule: True
    conda:
        "../../envs/core.yaml"
    threads: 1
    resources:
        mem_mb=session.memory("read_references", base=1000),
        runtime=session.minutes("read_references"),
    params:
        key=session.key("read_references"),
    shell:
        session.command("scripts/read_references.py")


rule measure:
    """Compute every metric for one arm."""
    input:
        session.inputs("measure"),
    output:
        receipt="zhtok-work/receipts/measure/{job}.json",
    log:
        "zhtok-work/logs/measure/{job}.log",
    benchmark:
        "zhtok-work/benchmarks/measure/{job}.tsv"
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=session.memory("measure", base=1000, per_byte=80),
        runtime=session.minutes("measure", base=30, per_gb=200),
    params:
        key=session.key("measure"),
    shell:
        session.command("scripts/measure.py")


rule compare:
    """Gather the arms' scores into tables, with intervals on their differences."""
    input:
        session.inputs("compare"),
    output:
        report("results/metrics/summary.csv", category="Comparison"),
        receipt="zhtok-work/receipts/compare/all.json",
    log:
        "zhtok-work/logs/compare.log",
    localrule: True
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=session.memory("compare", base=1500),
        runtime=session.minutes("compare"),
    params:
        key=session.key("compare"),
    shell:
        session.command("scripts/compare.py")


rule report:
    """Draw the plots and write the page."""
    input:
        session.inputs("report"),
    output:
        report("results/report.html", category="Comparison"),
        report("results/plots/summary.png", category="Comparison"),
        receipt="zhtok-work/receipts/report/all.json",
    log:
        "zhtok-work/logs/report.log",
    localrule: True
    conda:
        "../../envs/analysis.yaml"
    threads: 1
    resources:
        mem_mb=session.memory("report", base=1500),
        runtime=session.minutes("report"),
    params:
        key=session.key("report"),
    shell:
        session.command("scripts/report.py")
