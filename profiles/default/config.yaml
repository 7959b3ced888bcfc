# Snakemake applies this to every run.
scheduler: greedy
# A job's key, in its params, covers its inputs, code and environment.
rerun-triggers: [mtime, params]
# After a kill, the next run just goes on. zhtok takes a lock that ends with the process.
rerun-incomplete: true
nolock: true
