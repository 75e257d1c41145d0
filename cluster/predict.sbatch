#!/usr/bin/env bash
# One shard of `docgraph predict` for each task of an array:
#
#   sbatch cluster/predict.sbatch OUT RUN/model PATH...
#
# Task 3 of 16 writes OUT/part-3-of-16.jsonl, which appears only once it is whole. A task that
# is requeued, or submitted again, goes on from where it stopped.
#SBATCH --job-name=docgraph-predict
#SBATCH --array=1-16
#SBATCH --ntasks=1
#SBATCH --cpus-per-task=4
#SBATCH --mem-per-cpu=4G
#SBATCH --time=04:00:00
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --output=%x-%A_%a.log
set -euo pipefail

if (($# < 3)); then
    echo "usage: sbatch cluster/predict.sbatch OUT RUN/model PATH..." >&2
    exit 2
fi
if ((SLURM_ARRAY_TASK_MIN != 1 || SLURM_ARRAY_TASK_MAX != SLURM_ARRAY_TASK_COUNT)); then
    echo "Number the array from 1 without gaps, such as --array=1-16." >&2
    exit 2
fi

export OMP_NUM_THREADS=$SLURM_CPUS_PER_TASK
mkdir -p -- "$1"
name="part-$SLURM_ARRAY_TASK_ID-of-$SLURM_ARRAY_TASK_COUNT"
part="$1/$name" hidden="$1/.$name.jsonl"
shift
rm -f -- "$part.jsonl" "$part.with-errors.jsonl" "$hidden"

status=0
docgraph predict "$@" --shard="$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" --out="$hidden" ||
    status=$?
# Status 1 means that some files could not be read, and their records say why. A Python program
# that crashes ends with 1 too, but leaves no file.
case $status in
    0) mv -- "$hidden" "$part.jsonl" ;;
    1) [[ ! -e $hidden ]] || mv -- "$hidden" "$part.with-errors.jsonl" ;;
esac
exit "$status"
