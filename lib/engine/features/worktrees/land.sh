# shellcheck shell=sh
# usage: JOURNAL GIT_FOLDER REF FROM TO MESSAGE GIT...
# Moves a checkout and its branch from one commit to another. It is not ended with the engine, so it always finishes.
# The caller holds the index's lock, and GIT_INDEX_FILE is a copy of the index.
trap '' HUP INT TERM
journal=$1 folder=$2 ref=$3 from=$4 to=$5 message=$6
shift 6
if read -r _; then
  "$@" read-tree -m -u "$from" "$to" &&
    mv -f "$GIT_INDEX_FILE" "$folder/index" &&
    "$@" update-ref -m "$message" "$ref" "$to" "$from" || exit
fi
rm -f "$folder/index.lock"
rm -rf "$journal"
