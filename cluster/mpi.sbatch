#!/bin/bash
# Runs one count on MPI ranks, and requeues itself until the count is done.
#
#     sbatch --nodes=100 cluster/mpi.sbatch q27.jsonl queens 27
#
# The first argument is the journal. The others are those of `bezzel count`.
#
#     BEZZEL          the program, built with --features mpi   (default: bezzel, on the PATH)
#     BEZZEL_PMI      srun's --mpi: pmix for Open MPI, pmi2 for MPICH   (default: pmix)
#     BEZZEL_MARGIN   how many seconds before the job's end to stop   (default: 300)
#
#SBATCH --job-name=bezzel
#SBATCH --time=24:00:00
#SBATCH --ntasks-per-node=1
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --requeue
#SBATCH --open-mode=append

set -u
if [[ $# -lt 2 || -z ${SLURM_JOB_ID-} ]]; then
    echo "usage: sbatch [OPTION...] mpi.sbatch JOURNAL PROBLEM SIZE [OPTION...]" >&2
    exit 2
fi
bezzel=${BEZZEL:-bezzel}
journal=$1
shift

job_field() {
    squeue --noheader --jobs="$SLURM_JOB_ID" --format="$1"
}

units_done() {
    "$bezzel" status "$journal" --json 2>/dev/null | grep -o '"units_done":[0-9]*' || echo '"units_done":0'
}

before=$(units_done)

# Slurm prints the time left as [[days-]hours:]minutes:seconds. A job without a limit has a word there.
# A time limit works under every MPI library, which a signal does not.
limit=()
if [[ $(job_field %L) =~ ^(([0-9]+)-)?(([0-9]+):)?([0-9]+):([0-9]+)$ ]]; then
    part=("${BASH_REMATCH[@]}")
    left=$(((10#0${part[2]} * 24 + 10#0${part[4]}) * 3600 + 10#${part[5]} * 60 + 10#${part[6]}))
    seconds=$((left - ${BEZZEL_MARGIN:-300}))
    limit=("--time-limit=$((seconds > left / 10 ? seconds : left / 10 + 1))s")
fi

echo "run $((${SLURM_RESTART_COUNT:-0} + 1)) of job $SLURM_JOB_ID starts at $(date)" >&2
srun --mpi="${BEZZEL_PMI:-pmix}" --kill-on-bad-exit ${SLURM_CPUS_PER_TASK:+"--cpus-per-task=$SLURM_CPUS_PER_TASK"} \
    "$bezzel" count "$@" --checkpoint "$journal" ${limit[@]+"${limit[@]}"}
status=$?

# 75 is a planned stop, and a code above 128 a rank that was killed. Anything else needs a person, or is done.
if ((status != 75 && status <= 128)) || [[ $(job_field %T) != RUNNING ]]; then
    exit "$status"
fi
if [[ $(units_done) == "$before" ]]; then
    echo "this run finished no unit, so the job is not requeued; see above, or give it a longer --time" >&2
    exit "$status"
fi
scontrol requeue "$SLURM_JOB_ID"
