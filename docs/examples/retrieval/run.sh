#!/bin/sh
# Records the plain ranking as a baseline, and holds the weighted one to it.
set -eu
cd "$(dirname "$0")"
SCOPESTORE=$(mktemp -d)
export SCOPESTORE
trap 'rm -rf "$SCOPESTORE"' EXIT

scopestore eval-retrieval --set config.variant=plain --baseline search
scopestore eval-retrieval --retriever search:weighted --set config.variant=weighted --against search
scopestore eval-retrieval --budget 6000,700,300
