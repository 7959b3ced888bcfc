executor: slurm
jobs: 100
local-cores: 2
# Each retry doubles a job's memory and time.
retries: 2
latency-wait: 30
# squeue answers also where the cluster keeps no accounting.
slurm-status-command: squeue
# The plugin polls less often while nothing finishes.
slurm-init-seconds-before-status-checks: 2
seconds-between-status-checks: 2
