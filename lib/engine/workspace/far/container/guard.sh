# shellcheck shell=sh
#
# Removes the container $2 with the program $1 once its input closes, as that does however the engine ends. A line on
# it says that the container was made; without one, the daemon may still be at it.

trap '' HUP INT TERM
read -r _ || { "$1" rm -f "$2"; sleep 3; }
while read -r _; do :; done
exec "$1" rm -f "$2"
