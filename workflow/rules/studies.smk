rule compute_chunk:
    """Compute one block of a study's cells."""
    input:
        plan.inputs("chunk"),
    output:
        chunk=update(f"{RESULTS}/.work/chunks/{{name}}.nc"),
    log:
        f"{LOGS}/chunk/{{name}}.log",
    benchmark:
        f"{BENCHMARKS}/chunk/{{name}}.tsv"
    wildcard_constraints:
        name=plan.names("chunk"),
    threads: plan.threads("chunk")
    resources:
        **plan.resources("chunk"),
    params:
        job=plan.command("chunk"),
    shell:
        WORKER


rule store_result:
    """Gather a study's chunks into one file, with its provenance."""
    input:
        plan.inputs("result"),
    output:
        result=update(f"{RESULTS}/{{name}}.nc"),
    log:
        f"{LOGS}/result/{{name}}.log",
    benchmark:
        f"{BENCHMARKS}/result/{{name}}.tsv"
    wildcard_constraints:
        name=plan.names("result"),
    threads: plan.threads("result")
    resources:
        **plan.resources("result"),
    params:
        job=plan.command("result"),
    shell:
        WORKER
