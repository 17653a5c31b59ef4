# shellcheck shell=bash
# shellcheck disable=SC2317,SC2329 # Requests call these functions.
# A bash that stands on the far side, and takes requests on its standard input. Like all that runs there, it keeps to
# bash 3.2 and to the options that POSIX gives its tools.

exported() {
  local IFS=$'\n' hermes_name
  for hermes_name in $(compgen -e); do printf '%s=%s\0' "$hermes_name" "${!hermes_name-}"; done
}

# No variable of the user's may change what a tool prints, and no project may supply one.
settle() {
  local name IFS=: given=$PATH
  PATH=/usr/bin:/bin
  for name in $given; do [[ $name != /* ]] || PATH+=:$name; done
  IFS=$'\n'
  for name in $(compgen -e); do [[ $name == PATH ]] || export -n "${name?}"; done
  export PATH LC_ALL=C
  shopt -s nullglob dotglob
  cd / || exit
}

reply() { printf '%s%03d%s\0' "$mark" "$1" "$2"; }

# usage: serve [-t SECONDS]
# A request is a line with two sizes, then shell text, then the bytes that the text finds in the file $input. The
# answer is what it prints, then the mark, its status and its complaints.
serve() {
  local size bytes request status said errors=$folder/errors.$$ input=$folder/input.$$
  reply 0 ''
  while read -r "$@" size bytes && [ -d "$folder" ]; do
    if ((BASH_VERSINFO[0] > 4)); then read -r -N "$size" request; else IFS= read -r -d '' -n "$size" request; fi || break
    if ((bytes > 0)); then
      # Nothing follows before the answer, so it is no matter if head reads ahead.
      head -c "$bytes" >|"$input"
      (($(wc -c <"$input") == bytes)) || break
    fi
    eval "$request" </dev/null 2>|"$errors"
    status=$? said=''
    IFS= read -r -d '' -n 2000 said <"$errors"
    reply "$status" "$said"
  done
}

# usage: work MARK FOLDER
work() {
  settle
  mark=$1 folder=$2
  printf %s $$
  serve
}

# usage: keep MARK NAME SECONDS REAPER
# The first of a link. It makes the link's folder, and has the reaper on descriptor 9. When its input ends, or falls
# silent, the reaper ends all that was started over the link.
keep() {
  exported
  settle
  mark=$1 folder=''
  local base tried follows=ps
  # One from which programs can run, if there is any.
  for base in "${TMPDIR:-/tmp}" /tmp /var/tmp "${HOME:-/}"; do
    tried=$(cd -P "$base" && mkdir -m 700 "$2" && printf %s "${PWD%/}/$2") || continue
    [ -z "$folder" ] || rm -rf "$folder"
    folder=$tried
    : >"$folder/trial" && chmod u+x "$folder/trial" && [ -x "$folder/trial" ] && break
  done 2>/dev/null
  [ -n "$folder" ] || { echo 'There is no temporary folder that can be written to; set TMPDIR there.' >&2 && exit 1; }
  [ ! -r /proc/self/stat ] || follows=proc
  printf '\0%s' "$folder" "$BASH" "$OSTYPE" "$HOSTTYPE" "${HOME:-$(unset HOME && echo ~)}"
  exec 8>&1
  { echo "remove $folder" >&9 && serve -t "$3"; } 9>&1 >&8 | "$BASH" --norc -p -c "$4" reaper "$follows" >/dev/null 2>&1 8>&-
}

# usage: run FOLDER NAME=VALUE... -- PROGRAM [ARGUMENT...]
run() (
  cd "$1" || exit 127
  shift
  local hermes_path=$PATH hermes_program
  export -n PATH LC_ALL
  while [ "$1" != -- ]; do
    export "${1?}" 2>/dev/null
    shift
  done
  hermes_program=$(PATH=$hermes_path type -P "$2") || { echo "$2 is not installed there" >&2 && exit 127; }
  exec "$hermes_program" "${@:3}"
)
