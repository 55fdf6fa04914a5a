#!/bin/sh
# Evaluates two versions of a sentence splitter and compares them, in a folder of its own.
set -eu
examples=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$examples"/sentences.* "$work"
cd "$work"
export SCOPESTORE="$work/.scopestore"

step() {
    printf '\n$ %s\n' "$1"
    eval "$1"
}

step "python sentences.py 1 > before.csv"
step "python sentences.py 2 > after.csv"
step "scopestore import before.csv --baseline main --reason 'first release'"
status=0
step "scopestore compare main after.csv --deterministic --fail-on-regression" || status=$?
printf '\nExit status %s. The total improved, but a case that passed now fails, so CI stops.\n' "$status"
[ "$status" -eq 11 ]
step "scopestore list"
