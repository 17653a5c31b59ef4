# shellcheck shell=sh
# usage, with git as $0: FOLDER [ARGUMENT...]
# FOLDER becomes git's folder of helpers. It already has a `git`, which so stands in for each git that git starts.
ln -s "$("$0" --exec-path)"/* "$1" 2>/dev/null
export GIT_EXEC_PATH="$1"
shift
exec "$0" "$@"
