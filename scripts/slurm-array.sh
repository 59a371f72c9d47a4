#!/usr/bin/env bash
# One shard of `tilesim check` for each task of a Slurm array. The array must count from 1, without gaps:
#
#   sbatch --wait --array=1-8 slurm-array.sh REPORT_FOLDER PATH... [FLAGS]
#   tilesim merge REPORT_FOLDER/shard-*.json
#
# TILESIM names the command if it is not on the PATH.
#SBATCH --job-name=tilesim
set -euo pipefail
reports=${1:?usage: sbatch --array=1-N slurm-array.sh REPORT_FOLDER PATH...}
shard=${SLURM_ARRAY_TASK_ID:?submit this with sbatch --array=1-N}
mkdir -p "$reports"
# A task that dies must not leave an earlier run's report to be merged in its place.
rm -f "$reports/shard-$shard.json"
exec "${TILESIM:-tilesim}" check "${@:2}" --shard "$shard/$SLURM_ARRAY_TASK_COUNT" \
  --jobs "${SLURM_CPUS_PER_TASK:-1}" --json "$reports/shard-$shard.json"
