# shellcheck shell=bash
# Every HTML page is tested through browser.py here, and the graph with Graphviz.
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"

need graphviz
# Ubuntu has no such package, and Homebrew only a cask. There the tests use a Chrome, or skip.
if grep -qsx ID=debian /etc/os-release; then
    need chromium:
fi
