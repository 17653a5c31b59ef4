# shellcheck shell=sh
# usage: HOW PROGRAM [ARGUMENT...]
# Runs a program once a line has come on standard input, which says that the reaper knows of it.
read -r _ || exit
case $1 in
  no-input) shift && exec "$@" </dev/null ;;
  input) shift && exec "$@" ;;
  # This shell stays as the session's leader, which the reaper kills outright, so that the program gets TERM first.
  server) shift && "$@" ;;
esac
exit
