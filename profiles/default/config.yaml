# Snakemake applies this to every run.
scheduler: greedy
# A job's input `params` covers its code and environment.
rerun-triggers: [mtime, params]
# An input up to this size that is only touched reruns nothing.
max-checksum-file-size: 64MB
# After a kill, the next run just goes on. zhtok takes a lock that ends with the process.
rerun-incomplete: true
nolock: true
