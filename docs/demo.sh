#!/bin/sh
# What `make demo` runs: a tour of a scratch copy of the example bank, with no key and no network.
set -eu
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R "$(dirname "$0")/../.pensieve-example" "$scratch/.pensieve"
cd "$scratch"
export PENSIEVE_ENGINE=extractive PENSIEVE_DIR="$scratch/.pensieve"

step() {
  printf '\n==== %s\n$ pensieve' "$1"
  shift
  for word; do case $word in *' '*) printf ' "%s"' "$word" ;; *) printf ' %s' "$word" ;; esac; done
  printf '\n\n'
  pensieve "$@"
}

step "System 1: a question that has a route" ask "How many times is a failed delivery retried?"
step "System 2: a new question, explored within a budget" ask "Why did a customer get the same webhook twice?"
step "Mental models are cited summaries. These are fresh, and with no LLM only quoted drafts" model list
note=.pensieve/pipelines/deploy.md
sed 's/5% of traffic/10% of traffic/' "$note" >edited && mv edited "$note"
step "After a hand edit of $note, one knows that it is stale" model list
step "Refresh what is stale" model refresh --stale --wait
step "Only the claim that changed is rewritten" model diff releasing
