for rule_name, formats in plan.figure_rules().items():

    rule:
        """Draw a figure from a stored result."""
        name:
            rule_name
        input:
            plan.inputs("figure"),
        output:
            plan.images(formats),
            caption=update(f"{RESULTS}/figures/{{name}}.txt"),
        log:
            f"{LOGS}/figure/{{name}}.log",
        benchmark:
            f"{BENCHMARKS}/figure/{{name}}.tsv"
        wildcard_constraints:
            name=plan.names("figure", formats),
        threads: plan.threads("figure")
        resources:
            **plan.resources("figure"),
        params:
            job=plan.command("figure"),
            caption=plan.caption("figure"),
        shell:
            WORKER


rule write_table:
    """Summarise a stored result in Markdown."""
    input:
        plan.inputs("table"),
    output:
        table=update(report(f"{RESULTS}/{{name}}.md", **plan.report("table"))),
    log:
        f"{LOGS}/table/{{name}}.log",
    benchmark:
        f"{BENCHMARKS}/table/{{name}}.tsv"
    wildcard_constraints:
        name=plan.names("table"),
    threads: plan.threads("table")
    resources:
        **plan.resources("table"),
    params:
        job=plan.command("table"),
    shell:
        WORKER
