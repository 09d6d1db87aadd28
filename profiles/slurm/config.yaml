executor: slurm
jobs: 100
local-cores: 2
retries: 3
keep-going: true
rerun-incomplete: true
latency-wait: 60
# With sacct, the plugin waits for ever on a cancelled job, and on a cluster with no accounting.
slurm-status-command: squeue

# Your site's settings go below, and nowhere else: --default-resources on the command line replaces the whole block.
default-resources:
  mem_mb: 2000
  runtime: 30
  # slurm_account: my-account
  # slurm_partition: cpu

# The four rules below each ask for one GPU, spelt --gpus=1.
# set-resources:
#   score: &gpu
#     slurm_partition: gpu
#     # For a certain model, --gpus=a100:1:
#     gpu_model: a100
#     # Or, for a site that wants --gres=gpu:1 instead:
#     gpu: 0
#     gres: "'gpu:1'"
#   train_model: *gpu
#   train_heads: *gpu
#   parse_by_layer: *gpu
