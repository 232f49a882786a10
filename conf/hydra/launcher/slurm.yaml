# One Slurm array task to a job, through submitit. The sweep's folder must be on a disk that the nodes share.
defaults:
  - submitit_slurm

partition: null  # null is the cluster's default
cpus_per_task: 4  # a job uses them all, as its workers
mem_gb: 8
timeout_min: 240
max_num_timeout: 5  # a job that runs out of time is queued again, and carries on from its checkpoint
array_parallelism: 64
