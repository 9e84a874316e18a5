#!/bin/sh
# What a job runs, in the case's folder: job.sh solve|continue DEADLINE
# At DEADLINE, in seconds since 1970, the solver is told to write its state and end.
job=$(dirname "$0")
stage=$1
deadline=$2
export FOAM_OVERWRITE=1
ulimit -c 0

# Should two jobs ever be given this folder, the second leaves the case alone.
mkdir "$job/claimed" || exit 0

put() {
    cat >"$1.draft" && mv "$1.draft" "$1"
}

# A running solver rereads controlDict, whatever its launcher and its nodes. It overlooks a change that
# comes within seconds of its start, so this goes on asking.
ask_to_stop_at_deadline() {
    while sleep 1; do
        [ "$(date +%s)" -lt "$deadline" ] && continue
        : >"$job/asked-to-stop"
        echo 'stopAt writeNow;' >>system/controlDict
    done
}

solve_with() {
    printf '\nrunTimeModifiable true;\n' | cat "$job/controlDict" - "$1" | put system/controlDict
    ask_to_stop_at_deadline &
    asker=$!
    sh ./Allrun "$stage" >>"$job/output" 2>&1
    code=$?
    kill "$asker"
    wait "$asker" 2>/dev/null
    put system/controlDict <"$job/controlDict"
    [ "$code" -eq 0 ] || end "$code"
    [ ! -e "$job/asked-to-stop" ] || end paused
}

end() {
    echo "$1" | put "$job/ended"
    [ "$1" = paused ] && exit 0
    exit "$1"
}

put "$job/started" <<END
$SLURM_JOB_ACCOUNT
$SLURM_JOB_PARTITION
$SLURM_JOB_NUM_NODES
$SLURM_TASKS_PER_NODE
END
for entries in "$job"/controls-*; do
    solve_with "$entries"
done
sh ./Allrun post >>"$job/output" 2>&1
end "$?"
