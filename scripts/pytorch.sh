# shellcheck shell=bash
# Installs PyTorch and transformers, the oracles of the heavy tests, in an environment of their own.
source "$(dirname "${BASH_SOURCE[0]}")/common.sh"

torch=2.7 # the last that coremltools 9 converts from
packages=(transformers==5.27.1 "numpy==2.2.*")
oracle=$venv/torch
stamp=$oracle/installed-$(cksum <"${BASH_SOURCE[0]}" | tr ' ' -)
[[ -e $stamp ]] && exit

need_uv
say "installing PyTorch $torch and transformers in $oracle"
rm -rf "$oracle"
# PyPI's build for Linux brings gigabytes of CUDA, so conda-forge's is taken if micromamba is at hand.
if command -v micromamba >/dev/null; then
    quietly micromamba create --yes --prefix "$oracle" --channel conda-forge --no-pyc \
        python=3.11 "pytorch=$torch*=cpu_generic*" numpy=2.2 nomkl
else
    make_environment "$oracle"
    packages+=("torch==$torch.*")
fi
quietly uv pip install --python "$oracle/bin/python" "${packages[@]}"
touch "$stamp"
