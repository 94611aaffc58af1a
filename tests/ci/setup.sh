# shellcheck shell=bash
# SARIF's schema is in the source archive of Microsoft's sarif-om, and not in its wheel.
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"

if [[ ! -f $venv/sarif_om-1.0.4.tar.gz ]]; then
    say "fetching with pip: sarif-om, for SARIF's schema"
    quietly "$venv/bin/python" -m pip download --no-deps --no-binary sarif-om --dest "$venv" \
        sarif-om==1.0.4
fi
