# shellcheck shell=sh
# shellcheck disable=SC2317 # The command calls these functions.
# Runs one command, and reports the folder and the variables that it left off with. shell.ts joins these lines into
# one, so that the shell's messages count lines from the command's first.
hermes_report() { { command pwd -P || command printf '%s\n' "$PWD"; } >|__FOLDER_FILE__ || :; ! __MAY_EXPORT__ || __LIST_VARIABLES__ >|__VARIABLES_FILE__ || :; hermes_report() { :; }; }
__SET_VARIABLES__
# Functions do not carry over, so these stand in for the two that undo or change a carried environment.
[ -z "${VIRTUAL_ENV-}" ] || deactivate() { PATH=$(command printf '%s\n' "$PATH" | command -p tr : '\n' | command -p grep -vxF "$VIRTUAL_ENV/bin" | command -p paste -sd : -); unset VIRTUAL_ENV VIRTUAL_ENV_PROMPT; }
# shellcheck disable=SC1091,SC2240 # Under a plain sh, nvm also picks its default version.
[ -z "${NVM_DIR-}" ] || nvm() { unset -f nvm; . "$NVM_DIR/nvm.sh" --no-use && nvm "$@"; }
# The trap covers `exit` and `set -e`; the last line covers a command that sets a trap of its own.
trap '{ hermes_report; } 2>/dev/null' EXIT
__HAS_INPUT__ || exec </dev/null
eval __COMMAND__
{ set -- $?; hermes_report; exit "$1"; } 2>/dev/null
