# shellcheck shell=sh
# usage: FILE...
# Prints the variables before and after the files are read, with an empty one between.
command -p env -0
printf '\0'
for hermes_file; do
  # shellcheck disable=SC1090
  . "$hermes_file" >/dev/null 2>&1
  set +aeu
done
command -p env -0
