usage:
  mandatory-flags:
    desc: The default configuration needs GPUs. Without any, add --configfile config/cpu.yaml.
  software-stack-deployment:
    conda: true
    apptainer: false
    apptainer+conda: false
  report: true
