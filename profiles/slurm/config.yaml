# eigensweep run CONFIG.yaml --profile slurm. See docs/clusters.md.
executor: slurm
jobs: 200
# Memory and run time are requested from each job's estimate, and double with each attempt.
retries: 2
keep-going: true
# Seconds for a file that a node wrote to show on the login node.
latency-wait: 60
local-cores: 1
# The workflow follows its jobs with squeue. This keeps the executor from advising on sacct.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10
