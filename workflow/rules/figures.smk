rule render_figure:
    """Draw a figure from a stored result."""
    input:
        plan.inputs("figure"),
    output:
        pdf=f"{RESULTS}/figures/{{name}}.pdf",
        png=report(f"{RESULTS}/figures/{{name}}.png", **plan.report("figure")),
    log:
        f"{LOGS}/figure/{{name}}.log",
    wildcard_constraints:
        name=plan.names("figure"),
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
        table=f"{RESULTS}/{{name}}.md",
    log:
        f"{LOGS}/table/{{name}}.log",
    wildcard_constraints:
        name=plan.names("table"),
    threads: plan.threads("table")
    resources:
        **plan.resources("table"),
    params:
        job=plan.command("table"),
    shell:
        WORKER
