# config -> datasets -> chunks -> results -> figures. See docs/workflow.md.
# Every output is marked update(), which keeps the earlier file if its job fails.

from snakemake.utils import min_version

from eigensweep.pipeline.rules import start
from eigensweep.pipeline.scheduling import prepare_scheduler, provide_cores

min_version("9.20")

# Reads --configfile, or config/config.yaml without one, and checks every study.
plan = start(workflow, config)
provide_cores(workflow)
RESULTS = plan.folder
LOGS = f"{RESULTS}/logs"
BENCHMARKS = f"{LOGS}/benchmarks"
WORKER = "{params.job:q} {threads} 2>&1 | tee {log:q}"


report: "workflow/report/workflow.rst"


onstart:
    prepare_scheduler(workflow, plan.run)


rule all:
    default_target: True
    input:
        plan.targets,


include: "workflow/rules/datasets.smk"
include: "workflow/rules/studies.smk"
include: "workflow/rules/figures.smk"
