#!/usr/bin/env bash
# Gradescope runs this once, as root, when it builds the assignment's image.
set -euo pipefail
umask 022

# Student code runs as another user, who must be able to read the libraries but not the source.
venv=/opt/rlgrade
source=/autograder/source
chmod go= "$source"

export DEBIAN_FRONTEND=noninteractive
apt-get update
apt-get install --yes --no-install-recommends python3-venv libseccomp2

# Gradescope's own harness needs the system's python3, so nothing is installed into that.
python3 -m venv "$venv"
install() { "$venv/bin/python" -m pip install --no-cache-dir "$@"; }
install --upgrade pip
# These are the versions that the zip was built with, or the nearest that this Python can run.
pinned() { install --constraint "$source/constraints.txt" "$@"; }
{% if needs_torch %}
# PyPI's torch for Linux brings gigabytes of CUDA. What torch needs comes from PyPI, below.
pinned --no-deps --index-url "${RLGRADE_TORCH_INDEX:-https://download.pytorch.org/whl/cpu}" torch
{% endif %}
pinned --requirement "$source/requirements.txt"

# Each submission gets a fresh container, which would otherwise compile the grader again.
"$venv/bin/python" -m compileall -q "$source/rlgrade"

# If right code would lose points here, fail now, while the instructor is watching.
cd "$source"
trial=$(mktemp --directory)
trap 'rm -r "$trial"' EXIT
"$venv/bin/python" -m rlgrade grade rlgrade/bundle/reference --jobs 1 --json "$trial/results.json"
"$venv/bin/python" - "$trial/results.json" <<'PYTHON'
import json, sys

tests = json.load(open(sys.argv[1], encoding="utf-8"))["tests"]
if not tests or any(test["extra_data"]["status"] != "passed" for test in tests):
    sys.exit("Error: the reference does not get full marks on this image, so no student could.")
PYTHON
