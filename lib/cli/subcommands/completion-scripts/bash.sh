# In ~/.bashrc: eval "$(hermes-tui completion bash)"
# shellcheck shell=bash disable=SC2207 # The bash of macOS has no mapfile.
__OFFERS__
_hermes_tui() {
  local offers='' typed=${COMP_WORDS[COMP_CWORD]}
  _hermes_tui_offers "$typed" "${COMP_WORDS[@]:1:COMP_CWORD-1}"
  COMPREPLY=($(compgen -W "$offers" -- "$typed"))
}
complete -o default -F _hermes_tui hermes-tui
