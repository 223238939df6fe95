#!/bin/sh
# A CI job that fails only on a finding that is not in known-findings.json.
# To accept today's findings: lanewise fuzz --examples 200 --write-baseline
set -eu
cd "$(dirname "$0")"
results=$(mktemp -d)
status=0
lanewise fuzz --examples 200 --out "$results" || status=$?
lanewise report "$results" --format junit -o "${JUNIT_FILE:-$results/junit.xml}"
exit $status
