# shellcheck shell=bash
# For bash and zsh. From the words before the cursor it sets `offers`; none means file names.
# shellcheck disable=SC2034
_hermes_tui_offers() {
  local typed=$1 at='' flag='' kind='' word
  shift
  for word in "$@"; do
    # Some flags may go without their value.
    if [[ -n $flag && $word != -* ]]; then [ "$word" = '=' ] || flag=; continue; fi
    case $word in __VALUED_FLAGS__) flag=$word ;; *) flag= ;; esac
    case $at/$word in
      # __STEPS__
    esac
  done
  if [[ -n $flag && $typed != -* ]]; then case $flag in
    # __VALUES__
  esac; elif [[ $typed == -* ]]; then case $at in
    # __FLAGS__
  esac; else case $at in
    # __OPERANDS__
    # __WORDS__
  esac; fi
  [ -z "$kind" ] || offers=$(command hermes-tui completion bash --values "$kind" 2>/dev/null)
}
