# How the Snakemake workflow catalog tells its readers to run this workflow.
usage:
  mandatory-flags:
    desc: >-
      Install eigensweep into Snakemake's own environment first, as the rules use that environment.
      Without --configfile, the default studies are built.
    flags: "--configfile config/config.yaml"
  software-stack-deployment:
    conda: false
    apptainer: false
    apptainer+conda: false
  report: true
