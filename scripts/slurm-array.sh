#!/usr/bin/env bash
# One shard of `tilesim check` for each task of a Slurm array. The array must count from 1, without gaps:
#
#   sbatch --wait --array=1-8 slurm-array.sh REPORT_FOLDER PATH... [FLAGS]
#   tilesim merge REPORT_FOLDER/shard-*.json
#
# To repeat some of the tasks, give the number of shards in TILESIM_SHARDS:
#
#   TILESIM_SHARDS=8 sbatch --wait --array=2,5 slurm-array.sh REPORT_FOLDER PATH... [FLAGS]
#
# TILESIM names the command if it is not on the PATH.
#SBATCH --job-name=tilesim
set -euo pipefail
reports=${1:?usage: sbatch --array=1-N slurm-array.sh REPORT_FOLDER PATH...}
shard=${SLURM_ARRAY_TASK_ID:?submit this with sbatch --array=1-N}
shards=${TILESIM_SHARDS:-$SLURM_ARRAY_TASK_COUNT}
if ((shard > shards)); then
  echo "There is no shard $shard of $shards. To repeat some tasks of an array, give its size in TILESIM_SHARDS." >&2
  exit 2
fi
mkdir -p "$reports"
# A task that dies must not leave an earlier run's report to be merged in its place.
rm -f "$reports/shard-$shard.json"
exec "${TILESIM:-tilesim}" check "${@:2}" --shard "$shard/$shards" \
  --jobs "${SLURM_CPUS_PER_TASK:-1}" --json "$reports/shard-$shard.json"
