"""From a config to jobs, and from jobs to files. Snakemake schedules what is planned here."""
