# shellcheck shell=bash
# shellcheck disable=SC2317,SC2043 # The command calls these functions, and the engine fills in the list.
# Keeps the stand-in for git first on PATH, whatever the command does to that, and gives it the system's names for git.
hermes_git_first() { [[ -z ${PATH-} || $PATH == __FOLDER__:* ]] || PATH=__FOLDER__:$PATH; }
set -o functrace
trap '{ hermes_git_first "$_"; } 2>/dev/null' DEBUG
for hermes_git in __SYSTEM_GITS__; do eval "$hermes_git() { git \"\$@\"; }"; done
