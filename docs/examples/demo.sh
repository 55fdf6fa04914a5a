#!/bin/sh
# Compares two versions of a sentence splitter, and then of a noisy bot, in a folder of its own.
set -eu
examples=$(cd "$(dirname "$0")" && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp "$examples"/sentences.* "$examples"/support_bot.py "$work"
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

printf '\nNow a noisy system, with one run at each of ten merges.\n'
step "python support_bot.py 0 > results.csv"
step "scopestore import results.csv --baseline bot"
step 'for merge in 1 2 3 4 5 6 7 8 9 10; do
    python support_bot.py $merge > results.csv
    scopestore compare bot results.csv --promote > report.txt
done'
step "python support_bot.py 11 --new-prompt > new.csv"
step "scopestore compare results.csv new.csv --fail-on-regression"
status=0
step "scopestore compare bot new.csv --fail-on-regression" || status=$?
printf '\nExit status %s. The two files alone tie, but their history shows four cases broken.\n' "$status"
[ "$status" -eq 11 ]
