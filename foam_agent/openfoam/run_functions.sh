# Stands in for OpenFOAM's RunFunctions, which not every installation has. Here an application runs even if
# its log exists, and its failure ends the script, so that old or partial results cannot pass for new.
if [ -f "$WM_PROJECT_DIR/bin/tools/RunFunctions" ]; then
    . "$WM_PROJECT_DIR/bin/tools/RunFunctions"
else
    getApplication() { foamDictionary -entry application -value system/controlDict; }
    getNumberOfProcessors() { foamDictionary -entry numberOfSubdomains -value "${1:-system/decomposeParDict}"; }
    restore0Dir() {
        case $1 in
        -proc*) for rank in processor[0-9]*; do rm -rf "$rank/0" && cp -R 0.orig "$rank/0"; done ;;
        *) [ ! -d 0.orig ] || { rm -rf 0 && cp -R 0.orig 0; } ;;
        esac
    }
    canCompile() { command -v wmake >/dev/null; }
    isTest() { false; }
    notTest() { true; }
    isParallel() { false; }
fi

run_logged() (
    in_parallel=$1 suffix= append= ranks= decomposition=
    shift
    while :; do
        case $1 in
        -a | -append) append=yes ;;
        -o | -overwrite) ;;
        -s | -suffix) suffix=.$2; shift ;;
        -n | -np) ranks=$2; shift ;;
        -decomposeParDict) decomposition=$2; shift ;;
        *) break ;;
        esac
        shift
    done
    log=log.${1##*/}$suffix
    echo "Running $1, with its output in $log"
    [ -n "$append" ] || : >"$log"
    [ -z "$decomposition" ] || set -- "$@" -decomposeParDict "$decomposition"
    if [ -n "$in_parallel" ]; then
        set -- ${FOAM_LAUNCHER:-mpirun -np} "${ranks:-$(getNumberOfProcessors $decomposition)}" "$@" -parallel
    fi
    "$@" </dev/null >>"$log" 2>&1 && exit
    code=$?
    echo "That failed with exit code $code. The end of $log:"
    tail -n 40 "$log"
    exit "$code"
)
runApplication() { run_logged "" "$@" || exit; }
runParallel() { run_logged yes "$@" || exit; }
