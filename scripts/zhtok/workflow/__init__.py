"""What the Snakefile calls: validation and the plan. It needs only what Snakemake needs."""
