executor: slurm
jobs: 100
local-cores: 2
retries: 3
keep-going: true
rerun-incomplete: true
latency-wait: 60
# sacct gives no answer on a cluster with no accounting.
slurm-status-command: squeue

# Your site's settings go below, and nowhere else: --default-resources on the command line replaces the whole block.
default-resources:
  mem_mb: 2000
  runtime: 30
  # slurm_account: my-account
  # slurm_partition: cpu

# The rules below each ask for one GPU, spelt --gpus=1.
# set-resources:
#   score: &gpu
#     slurm_partition: gpu
#     # For a site that wants --gres=gpu:1 instead. For a certain model there, write "'gpu:a100:1'".
#     gpu: 0
#     gres: "'gpu:1'"
#     # For --gpus=a100:1, leave those two out, and put in:
#     # gpu_model: a100
#   train_model: *gpu
#   train_heads: *gpu
#   train_student: *gpu
#   parse_by_layer: *gpu
#   profile_direct: *gpu
#   profile_by_layer: *gpu
#   profile_pairs: *gpu
