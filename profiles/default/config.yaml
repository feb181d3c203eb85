cores: all
# The workflow decides by content what is stale, and hands that to Snakemake as a newer input.
rerun-triggers: mtime
rerun-incomplete: true
# The workflow holds a lock of its own, which does not outlive a killed run.
nolock: true
scheduler: greedy
