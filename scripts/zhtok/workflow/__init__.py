"""What the Snakefile calls. It needs only what Snakemake needs."""
