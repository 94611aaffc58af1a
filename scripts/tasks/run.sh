# shellcheck shell=bash
# Build build/milgate and run it with the arguments.
source "$(dirname "${BASH_SOURCE[0]}")/../common.sh"

build_command
exec "$root/build/milgate" "$@"
