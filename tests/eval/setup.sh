# shellcheck shell=bash
# PyTorch and transformers, as oracles, in an environment of their own. PyPI's build for Linux
# brings gigabytes of CUDA, so conda-forge's is taken where micromamba is at hand.
source "$(dirname "${BASH_SOURCE[0]}")/../../scripts/common.sh"

torch=2.13.0
packages=(transformers==5.27.1 numpy==2.4.6)
oracle=$venv/torch
stamp=$oracle/installed-$(cksum <"${BASH_SOURCE[0]}" | tr ' ' -)
[[ -e $stamp ]] && exit

say "installing PyTorch $torch and transformers in $oracle"
rm -rf "$oracle"
if command -v micromamba >/dev/null; then
    quietly micromamba create --yes --prefix "$oracle" --channel conda-forge python=3.11 pip \
        "pytorch=$torch=cpu_generic*" numpy=2.4.6 nomkl
else
    "$venv/bin/python" -m venv "$oracle"
    packages+=("torch==$torch")
fi
quietly "$oracle/bin/python" -m pip install --no-compile "${packages[@]}"
touch "$stamp"
