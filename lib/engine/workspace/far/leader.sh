# shellcheck shell=bash
# usage: MARK FOLDER
# Leads a terminal on the far side. For each line that comes through its pipe it runs the command in FOLDER, and writes
# a mark with the exit status behind its output. It goes when the link's folder does, unless the reaper ends it first.

mark=$1 folder=$2
PATH=/usr/bin:/bin:$PATH
mkdir "$folder" && mkfifo "$folder.go" && exec 7<>"$folder.go" && stty -opost || exit
stty rows 50 cols 200
printf '\036%s %s %s %s;' "$mark" $$ "$(stty -g)" "$(tty)"
# shellcheck disable=SC2016 # The command's shell expands it.
printf -v load 'eval "$(<%q)"; eval "$(<%q)"' "$folder/.launch" "$folder/.script"
exec 2>/dev/null
trap : HUP INT QUIT TERM
while [ -d "$folder" ]; do
  read -r -t 60 _ <&7 || continue
  (exec -c "$BASH" --norc -c "$load" bash 2>&1 7<&-)
  printf '\036%s%03d' "$mark" $? || exit
done
