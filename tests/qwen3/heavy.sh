# shellcheck shell=bash
exec bash "$(dirname "${BASH_SOURCE[0]}")/../../scripts/pytorch.sh"
