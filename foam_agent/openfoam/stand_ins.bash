# Read by bash before a case's script, which then runs among empty copies of the case's files with nothing on
# its PATH. Whatever it would have run is written to $RECORD_FILE instead.

ulimit -t 2
set -o noclobber
if [[ $RECORD_STARTED && $# -eq 0 ]]; then export RECORD_WITHIN=${RECORD_WITHIN:-$0}; fi
export RECORD_STARTED=1

record() {
    local output= file
    if [[ -p /dev/stdout ]]; then
        output='|'
    elif [[ -f /dev/stdout ]]; then
        output='|'
        for file in * */* */*/* */*/*/*; do [[ /dev/stdout -ef $file ]] && output=$file && break; done
        [[ $output =~ (^|/)log[^/]*$|^logs?/|\.(log|out)$ ]] && output=
    fi
    builtin printf '%s\0' "$(($# + 3))" "$RECORD_WITHIN" "$PWD" "$output" "$@" >>"$RECORD_FILE"
}
command_not_found_handle() { record "$@"; }
real() { (PATH=$RECORD_PATH; exec "$@"); }

# A program named by its whole path would be found, and run.
shopt -s extdebug
trap '[[ $BASH_COMMAND != /* ]] || { record "?" "$BASH_COMMAND"; false; }' DEBUG

source() { [[ $1 == *Functions || $1 == *bashrc ]] || record "?" "$@"; }
.() { source "$@"; }
cd() {
    builtin cd "$@" 2>/dev/null && [[ $PWD/ == "$HOME"/* ]] && return
    record "?" cd "$@"
    exit
}
kill() { record "?" kill; }
exec() { if [[ $PATH == "$RECORD_PATH" ]]; then builtin exec "$@"; else "$@"; fi; }
command() { [[ $1 == -v ]] || "$@"; }
echo() { if [[ -f /dev/stdout ]]; then record echo "$@"; else builtin echo "$@"; fi; }
printf() { if [[ -f /dev/stdout ]]; then record printf "$@"; else builtin printf "$@"; fi; }
test() {
    [[ " $* " == *\ -[defrsx]\ * ]] && record test "$@" >/dev/null
    builtin test "$@"
}
[() { test "${@:1:$#-1}"; }
sh() { if [[ -f $1 ]]; then "./${1#./}" "${@:2}"; else record "?" sh; fi; }
bash() { sh "$@"; }

runApplication() {
    while [[ $# -gt 0 && ( -z $1 || $1 == -* ) ]]; do
        case $1 in -s | -suffix | -n | -np | -decomposeParDict) shift ;; esac
        shift
    done
    "$@"
}
runParallel() { runApplication "$@" -parallel; }
mpirun() {
    while [[ $1 == -* ]]; do
        case $1 in -n | -np | -x | -*host | -*hostfile | -*machinefile | -*-by | -*-to) shift ;; esac
        shift
    done
    "$@"
}
mpiexec() { mpirun "$@"; }
srun() { mpirun "$@"; }
nohup() { "$@"; }

# Questions whose answers the case's files already hold.
ask() { (builtin cd "$RECORD_SOURCE${PWD#"$RECORD_MIRROR"}" && real "$@" 2>/dev/null); }
foamDictionary() {
    if [[ " $* " =~ \ -(set|add|remove|merge)\  || ! -p /dev/stdout ]]; then
        record foamDictionary "$@"
    else
        ask foamDictionary "$@" || record "?" foamDictionary "$@"
    fi
}
foamListRegions() { ask foamListRegions "$@"; }
getApplication() { builtin echo '<application>'; }
getNumberOfProcessors() { builtin echo 2; }
canCompile() { :; }
isTest() { false; }
notTest() { :; }
isParallel() { false; }
grep() { if [[ -p /dev/stdin ]]; then real grep "$@"; else record "?" grep "$@"; fi; }
for filter in basename dirname expr seq tr; do eval "$filter() { real $filter \"\$@\"; }"; done
ls() { [[ $* == '-d processor*' ]] || record ls "$@"; }
