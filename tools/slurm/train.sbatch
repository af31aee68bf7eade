#!/bin/bash
# Trains through time limits and preemption: the run saves when its time is nearly up, goes back
# into the queue, and resumes. Give Slurm one task for each GPU:
#
#   sbatch --nodes=2 --ntasks-per-node=8 --gpus-per-node=8 --cpus-per-task=12 --time=4:00:00 \
#     train.sbatch trainmark resnet --preset=imagenet --data=/data/imagenet
#
#SBATCH --job-name=trainmark
#SBATCH --signal=USR1@120
#SBATCH --requeue
#SBATCH --open-mode=append

program=("${1:?usage: sbatch [options] train.sbatch PROGRAM [arguments]}")
shift
# The workload's name must come before the flags that this script adds.
if [[ ${program[0]##*/} == trainmark ]]; then
  program+=("${1:?name a workload after trainmark}")
  shift
fi

# Some versions of srun do not take this from the job.
[[ -z $SLURM_CPUS_PER_TASK ]] || export SRUN_CPUS_PER_TASK=$SLURM_CPUS_PER_TASK

# The warning two minutes before the limit is too late for a large model. A run that knows the limit
# times its saves, and stops as early as it must. If it is still saving at the limit, the job goes
# back into the queue all the same, and resumes from the checkpoint before.
deadline=()
end=$(SLURM_TIME_FORMAT=%s squeue --noheader --jobs="$SLURM_JOB_ID" --format=%e)
limit=$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%l)
if [[ $end =~ ^[0-9]+$ && $limit != UNLIMITED ]]; then
  deadline=(--deadline="$end")
  (sleep $((end - $(date +%s) - 5)) && scontrol requeue "$SLURM_JOB_ID") &
  timer=$!
fi

# A requeued job keeps its number. The arguments come last, so they may name another --out.
srun "${program[@]}" --out="runs/job-$SLURM_JOB_ID" --resume "${deadline[@]}" \
  checkpoint.every_seconds=900 "$@"
code=$?
[[ -z $timer ]] || kill "$timer"

if ((code == 75)); then
  scontrol requeue "$SLURM_JOB_ID"
fi
exit "$code"
