#!/bin/bash
# Submits one count as a job array, with a job that merges the shards at the end. It needs no MPI.
# Run it on the login node, and not through sbatch:
#
#     cluster/array.sh 200 q25 queens 25
#
# The arguments are the number of shards, a folder for the journals and logs, and those of `bezzel count`.
# Each shard requeues itself until it is done. The same command again goes on with whatever is unfinished.
#
#     BEZZEL          the program   (default: bezzel, on the PATH)
#     BEZZEL_SBATCH   further options for sbatch, as in "--partition=long --cpus-per-task=32"
#
#SBATCH --job-name=bezzel
#SBATCH --time=24:00:00
#SBATCH --cpus-per-task=8
#SBATCH --mem=8G
#SBATCH --requeue
#SBATCH --open-mode=append

set -u

submit() {
    if [[ $# -lt 3 || ! $1 =~ ^[1-9][0-9]*$ ]]; then
        echo "usage: array.sh SHARDS FOLDER PROBLEM SIZE [OPTION...]" >&2
        exit 2
    fi
    local shards=$1 folder=$2 bezzel options array merge
    shift 2
    bezzel=$(command -v "${BEZZEL:-bezzel}") || { echo "there is no ${BEZZEL:-bezzel}; set BEZZEL" >&2; exit 2; }
    bezzel=$(realpath "$bezzel")
    read -ra options <<<"--parsable ${BEZZEL_SBATCH-}"
    mkdir -p -- "$folder" || exit
    local logs=${folder//%/%%}
    array=$(sbatch --array="1-$shards" --signal=B:USR1@300 --output="$logs/shard-%a.log" "${options[@]}" \
        "$0" --as-shard "$bezzel" "$shards" "$folder" "$@") || exit
    merge=$(sbatch --dependency="afterany:${array%%;*}" --output="$logs/merge.log" "${options[@]}" \
        "$0" --as-merge "$bezzel" "$folder") || exit
    echo "the shards are job ${array%%;*}, and job ${merge%%;*} will write the count to $folder/count"
}

count_shard() {
    local bezzel=$1 shards=$2 journal=$3/shard-$SLURM_ARRAY_TASK_ID.jsonl
    local job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID before counter status
    shift 3
    units_done() {
        "$bezzel" status "$journal" --json 2>/dev/null | grep -o '"units_done":[0-9]*' || echo '"units_done":0'
    }
    before=$(units_done)

    "$bezzel" count "$@" --checkpoint "$journal" --shard "$SLURM_ARRAY_TASK_ID/$shards" &
    counter=$!
    # Slurm warns this shell before the job's time is up. The warning also interrupts `wait`.
    trap 'kill -USR1 "$counter" 2>/dev/null' USR1
    while kill -0 "$counter" 2>/dev/null; do
        wait "$counter"
    done
    wait "$counter"
    status=$?

    if ((status != 75)) || [[ $(squeue --noheader --jobs="$job" --format=%T) != RUNNING ]]; then
        exit "$status"
    fi
    if [[ $(units_done) == "$before" ]]; then
        echo "this run finished no unit, so the shard is not requeued; give it a longer --time" >&2
        exit "$status"
    fi
    scontrol requeue "$job"
}

merge_shards() {
    local bezzel=$1 folder=$2 journals=("$2"/shard-*.jsonl)
    if [[ -e $folder/all.jsonl ]]; then
        journals+=("$folder/all.jsonl")
    fi
    "$bezzel" merge --output "$folder/all.jsonl" -- "${journals[@]}" >"$folder/count"
}

case ${1-} in
--as-shard) count_shard "${@:2}" ;;
--as-merge) merge_shards "${@:2}" ;;
*) submit "$@" ;;
esac
