# shellcheck shell=bash
# The stand-in for Apple's classes needs GNUstep. A Mac is tested against the real ones.
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"

need gobjc: libgnustep-base-dev:
