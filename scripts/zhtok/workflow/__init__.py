"""What the Snakefile calls: validation, and the plan of jobs. It needs only what Snakemake needs."""
