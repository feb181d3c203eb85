report: "../report/workflow.rst"


rule write_page:
    """Lay out a study's table and provenance for the report."""
    input:
        plan.inputs("page"),
    output:
        page=update(report(f"{RESULTS}/.work/pages/{{name}}.html", **plan.report("page"))),
    log:
        f"{LOGS}/page/{{name}}.log",
    benchmark:
        f"{BENCHMARKS}/page/{{name}}.tsv"
    wildcard_constraints:
        name=plan.names("page"),
    localrule: True
    threads: plan.threads("page")
    resources:
        **plan.resources("page"),
    params:
        job=plan.command("page"),
    shell:
        WORKER
