#!/bin/sh
# Stands in for git. Filters and diff drivers have names of the repository's choosing, so it lists the settings of the
# very repository that the arguments select. As GIT_EXEC_PATH it also stands in for each git that git starts, which
# covers submodules.

git=__GIT__ guard=__FOLDER__
# The project may have a folder on PATH, with programs named like those that this script runs.
PATH=$guard:/usr/bin:/bin:$PATH

# Counts the arguments before the subcommand.
globals=0 subcommand='' next='' is_value=''
for argument; do
  if [ -n "$subcommand" ]; then next=$argument; break; fi
  case $is_value$argument in
    -C | -c | --git-dir | --work-tree | --namespace | --super-prefix | --config-env | --attr-source) is_value=: ;;
    :* | -*) is_value= ;;
    *) subcommand=$argument; continue ;;
  esac
  globals=$((globals + 1))
done
case $subcommand in '' | config) exec "$git" "$@" ;; esac

in_repository() {
  question=$1 left=$globals
  shift
  for argument; do
    shift
    [ $((left -= 1)) -lt 0 ] || set -- "$@" "$argument"
  done
  # shellcheck disable=SC2086 # The question is several words.
  "$git" "$@" $question 2>/dev/null
}

override() {
  count=$((GIT_CONFIG_COUNT + 0))
  export "GIT_CONFIG_KEY_$count=$1" "GIT_CONFIG_VALUE_$count=$2" GIT_CONFIG_COUNT=$((count + 1))
}

export GIT_EXEC_PATH="$guard" GIT_OPTIONAL_LOCKS=0 GIT_NO_LAZY_FETCH=1 GIT_ALLOW_PROTOCOL='' GIT_SSH_COMMAND=false
override core.fsmonitor ''
override core.hooksPath /dev/null
override core.splitIndex false
override log.showSignature false
override hermes.guarded true

is_guarded=
while IFS= read -r key; do
  case $key in
    hermes.guarded) is_guarded=yes ;;
    filter.*.clean | filter.*.smudge | filter.*.process) override "$key" '' ;;
    diff.*.textconv) override "$key" cat ;;
    core.alternaterefscommand) override "$key" true ;;
    hook.*.command) override "${key%.*}.enabled" false ;;
    filter.*.required | diff.*.cachetextconv) override "$key" false ;;
    diff.external | diff.*.command | merge.*.driver) override "$key" false ;;
  esac
done <<END
$(in_repository 'config --list --name-only' "$@")
END
for key in gpg.program gpg.openpgp.program gpg.x509.program gpg.ssh.program; do override $key false; done
if [ -z "$is_guarded" ]; then
  "$git" config --list >/dev/null
  echo 'git did not run: its settings could not be checked. That takes an existing folder and git 2.31 or later.' >&2
  exit 128
fi

# The scripts behind "git submodule".
case $subcommand in status | submodule)
  [ -e "$guard/git-submodule" ] || {
    scripts=$(unset GIT_EXEC_PATH; "$git" --exec-path)
    ln -s "$scripts"/git-sh-* "$scripts/git-submodule" "$guard" 2>/dev/null
  }
esac

# These refresh the index even without optional locks, so they get a copy.
case $subcommand in diff | describe)
  index=$(in_repository 'rev-parse --path-format=absolute --git-path index' "$@")
  if [ -f "$index" ]; then
    export GIT_INDEX_FILE="$guard/index.$$"
    cp -p "$index" "$GIT_INDEX_FILE" || exit 128
  fi
esac

case "$subcommand $next" in
  'stash show' | 'stash list' | 'reflog show') left=$((globals + 2)) ;;
  diff\ * | log\ * | show\ * | whatchanged\ * | range-diff\ *) left=$((globals + 1)) ;;
  *) exec "$git" "$@" ;;
esac
for argument; do
  shift
  set -- "$@" "$argument"
  [ $((left -= 1)) -ne 0 ] || set -- "$@" --no-ext-diff --no-textconv
done
exec "$git" "$@"
