# In ~/.zshrc, after compinit: eval "$(hermes-tui completion zsh)"
__OFFERS__
_hermes_tui() {
  local offers=
  _hermes_tui_offers "$PREFIX" "${(@)words[2,CURRENT-1]}"
  if [ -n "$offers" ]; then compadd -- ${=offers}; else _files; fi
}
compdef _hermes_tui hermes-tui
