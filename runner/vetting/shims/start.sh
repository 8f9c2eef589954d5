# bash reads this first, as BASH_ENV, so the recorded command line holds only the trial's command.
# That runs in a subshell, where its own `exit`, `exec` and traps cannot skip the wait below.
cd -- "$SPOOR_CWD" || exit 126
linger=$SPOOR_LINGER
unset BASH_ENV SPOOR_CWD SPOOR_LINGER
(unset linger; eval "$BASH_EXECUTION_STRING")
status=$?

# Tests of files are not recorded, and neither is `read`.
others() {
    for process in /proc/[0-9]*; do
        case ${process#/proc/} in 1 | $$ | "$clock") ;; *) [ -O "$process" ] && return ;; esac
    done
    return 1
}
clock=
# A daemon that forks twice may slip between one listing and its tests.
if others || others; then
    exec 9<> <(:)
    clock=$!
    SECONDS=0
    while ((SECONDS <= linger)); do
        read -r -t 0.1 -u 9
        others || others || break
    done
fi
exit "$status"
