# shellcheck shell=sh
# Runs one command, and reports the folder that it left off in. shell.ts joins these lines into one, so that the
# shell's messages count lines from the command's first.
hermes_report_folder() { { command pwd -P || command printf '%s\n' "$PWD"; } >|__FOLDER_FILE__ || :; }
# The trap covers `exit` and `set -e`; the last line covers a command that sets a trap of its own.
trap '{ hermes_report_folder; } 2>/dev/null' EXIT
__HAS_INPUT__ || exec </dev/null
eval __COMMAND__
{ set -- $?; hermes_report_folder; exit "$1"; } 2>/dev/null
