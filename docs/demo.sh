#!/bin/sh
# What `make demo` runs: the README's loop and then a model's refresh, in a scratch repository that
# holds the example code and the example bank. It needs no key and no network.
set -eu
here=$(cd "$(dirname "$0")/.." && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cp -R "$here/example" "$scratch/relay"
cp -R "$here/.pensieve-example" "$scratch/relay/.pensieve"
cd "$scratch/relay"
rm -rf .pensieve/.state

# Keep the user's own settings, banks and git hooks out of the demo.
unset PENSIEVE_DIR PENSIEVE_TAGS PENSIEVE_MATCH PENSIEVE_WHERE
export PENSIEVE_ENGINE=extractive PENSIEVE_NO_LAYERS=1
export HOME="$scratch" XDG_CONFIG_HOME="$scratch/config"
git init -q
git add -A
git -c user.name=demo -c user.email=demo@example.invalid commit -qm "Relay and its bank"

heading() {
  printf '\n==== %s\n' "$1"
}

# Print a command and run it. Stop the demo unless it exits with the given code, or else with 0.
run() {
  printf '\n$ %s\n' "$1"
  code=0
  sh -c "$1" || code=$?
  [ "$code" -eq "${2:-0}" ]
}

heading "1. Someone writes a decision down, and cites the code that it governs"
run "pensieve note add decision 'Give up on slow receivers' --body 'They used to block the queue, so \`relay/worker.py::post\` waits only 10 seconds.'"

heading "2. An agent sees its title among the contents, and reads it"
run "pensieve contents"
run "pensieve read 'slow receivers'"

heading "3. The code changes, and check fails at the sentence that is now in doubt"
run "sed -i.bak 's/timeout=10/timeout=30/' relay/worker.py"
run "pensieve check" 1

heading "4. Review shows that sentence beside the change, and then the bank's other chores"
run "pensieve review"

heading "5. One command repairs the note"
run "pensieve note edit 'Give up on slow receivers' --old '10 seconds' --new '30 seconds'"
run "pensieve check"

heading "6. A mental model is a cited summary of notes. It goes stale when one of them changes"
run "sed -i.bak 's/5% of traffic/10% of traffic/' .pensieve/pipelines/deploy.md"
run "pensieve model list"

heading "7. A refresh rewrites only the claim that changed"
run "pensieve model refresh --stale --wait"
run "pensieve model diff releasing"
