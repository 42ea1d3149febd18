#!/usr/bin/env bash
# Runs this folder's tests on Windows Python under Wine. It needs wine and micromamba, and a folder to work in.
set -euo pipefail
work=$1/windows  # one level down, or Python would obey the pyvenv.cfg of tox
mkdir -p "$work"
export WINEPREFIX=$work/prefix WINEDEBUG=-all
[ -d "$work/win" ] || CONDA_OVERRIDE_WIN=10 micromamba create -q -y -p "$work/win" --platform win-64 -c conda-forge python=3.12
uv pip install -q --python-platform x86_64-pc-windows-msvc --python-version 3.12 --reinstall-package acdc-mcp \
    --target "$work/win/Lib/site-packages" . pytest pytest-timeout
[ -d "$WINEPREFIX" ] || { wineboot -i; wine winecfg -v win10; }
# numpy crashes on Wine's own C runtime. The pipe is because Windows Python takes no terminal of Linux's.
WINEDLLOVERRIDES="ucrtbase=n,b" wine "$work/win/python.exe" -m pytest --noconftest -p no:cacheprovider tests/portable </dev/null 2>&1 | cat
