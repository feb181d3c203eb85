# For `snakemake` in a checkout. The workflow itself finds the cores and the memory at hand.
# The default scheduler would solve an integer program for each job.
scheduler: greedy
