#!/bin/sh
# Installs aksflow outside the checkout, and takes a generated manifest to Ready with it.
#
#   deploy/check-package.sh dist/aksflow-*.whl
#   deploy/check-package.sh "git+file://$PWD"
set -eu

source=${1:?Name a wheel, or a git URL.}
scratch=$(mktemp -d)
aksflow=$scratch/venv/bin/aksflow
finish() {
    [ ! -e "$scratch/.aksflow" ] || "$aksflow" local down --dir "$scratch/.aksflow"
    rm -rf "$scratch"
}
trap finish EXIT
trap 'exit 1' HUP INT TERM

"${PYTHON:-python3}" -m venv "$scratch/venv"
"$scratch/venv/bin/pip" install --quiet --disable-pip-version-check \
    --constraint "$(dirname "$0")/../constraints.txt" "$source"

cd "$scratch"
unset PYTHONPATH
"$aksflow" local up --speed 100
. .aksflow/env
aksflow generate packaged --pool apps:2 | kubectl apply -f -
if ! kubectl wait --for=condition=Ready cluster,machinepool --all --timeout=3m; then
    tail -n 30 .aksflow/logs/worker.log .aksflow/logs/bridge.log
    exit 1
fi
