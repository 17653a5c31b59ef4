# shellcheck shell=sh
# usage: FILE...
# Prints the variables before and after the files are read, with an empty one between.
__LIST_VARIABLES__
printf '\0'
for hermes_file; do
  # shellcheck disable=SC1090
  [ ! -e "$hermes_file" ] || . "$hermes_file" >/dev/null 2>&1
  set +aeu
done
__LIST_VARIABLES__
