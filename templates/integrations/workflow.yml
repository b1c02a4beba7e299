name: Pensieve

on:
  pull_request:
  push:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: pensieve-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

env:
  PENSIEVE_DIR: {{bank}}
  PENSIEVE_SOURCE: {{source}}

jobs:
  check:
    name: check
    if: >-
      github.event_name == 'pull_request' ||
      (github.event_name == 'push' && github.ref_name == github.event.repository.default_branch)
    runs-on: ubuntu-latest
    permissions:
      contents: read
      pull-requests: read # To see whether a repair is already waiting.
    outputs:
      repair: ${{ steps.waiting.outputs.repair }}
    steps:
      - uses: actions/checkout@fbc6f3992d24b796d5a048ff273f7fcc4a7b6c09 # v5.1.0
        with:
          fetch-depth: 0 # Drift is found in the history.
          persist-credentials: false
      - uses: actions/setup-python@ece7cb06caefa5fff74198d8649806c4678c61a1 # v6.3.0
        with:
          python-version: "3.12"
      - run: pip install "${PENSIEVE_SOURCE:?Set the repository variable PENSIEVE_SOURCE}"
      - name: Check what the pull request has made stale
        if: github.event_name == 'pull_request'
        # A dependency bot cannot settle a note. That is done once its bump is merged.
        continue-on-error: ${{ contains(fromJSON('["dependabot[bot]", "renovate[bot]"]'), github.event.pull_request.user.login) }}
        run: pensieve check --format github --since "origin/$GITHUB_BASE_REF"
      - name: Check the main branch
        id: main
        if: github.event_name == 'push'
        run: pensieve check --format github
      - name: Ask for a repair, unless one is waiting
        id: waiting
        if: failure() && steps.main.outcome == 'failure'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          open=$(gh pr list --head pensieve/refresh --json number --jq '.[].number')
          if [ -z "$open" ]; then echo repair=true >> "$GITHUB_OUTPUT"; fi

  refresh:
    name: refresh
    needs: check
    if: ${{ !cancelled() && (needs.check.outputs.repair || github.event_name == 'schedule' || github.event_name == 'workflow_dispatch') }}
    runs-on: ubuntu-latest
    permissions:
      contents: write # To push the branch.
      pull-requests: write # To open the pull request.
    steps:
      - uses: actions/checkout@fbc6f3992d24b796d5a048ff273f7fcc4a7b6c09 # v5.1.0
        with:
          fetch-depth: 0 # A note is settled beside the code that it was written about.
          persist-credentials: false
      - uses: actions/setup-python@ece7cb06caefa5fff74198d8649806c4678c61a1 # v6.3.0
        with:
          python-version: "3.12"
      - run: pip install "${PENSIEVE_SOURCE:?Set the repository variable PENSIEVE_SOURCE}"
      - name: Fetch the embedding model, if the bank uses one
        shell: bash
        run: |
          semantic=$(pensieve status --json | jq .semantic)
          if [ "$semantic" != true ]; then exit 0; fi
          # Ask for the extra's libraries, so that pip never looks for Pensieve itself on PyPI.
          python -P -c 'from importlib.metadata import requires; print(*requires("pensieve-cli"), sep="\n")' |
            sed -n 's/; extra == .semantic.$//p' > "$RUNNER_TEMP/semantic.txt"
          pip install -r "$RUNNER_TEMP/semantic.txt"
          pensieve download embeddings
      - name: Repair stale notes, and refresh stale models
        shell: bash
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
          OPENAI_API_KEY: ${{ secrets.OPENAI_API_KEY }}
          OPENAI_BASE_URL: ${{ secrets.OPENAI_BASE_URL }}
          PENSIEVE_MODEL: ${{ vars.PENSIEVE_MODEL }}
        run: |
          # `auto` calls Claude if it has the key. Otherwise it extracts, and keeps what an LLM or
          # an agent wrote. Notes go only to the provider that the bank chose.
          engine=$(pensieve status --json | jq -r .engine)
          export PENSIEVE_ENGINE=auto
          case $engine in
            anthropic | claude-code) ;; # The runner has no `claude`, so both use the API.
            openai)
              unset ANTHROPIC_API_KEY
              if [ -n "$OPENAI_API_KEY$OPENAI_BASE_URL" ]; then PENSIEVE_ENGINE=openai; fi
              ;;
            *) unset ANTHROPIC_API_KEY ;;
          esac
          pensieve review --fix # First, because models quote the notes.
          pensieve consolidate --no-refresh

          # Exit code 3: a model was not refreshed. Without an LLM, some are expected not to be.
          pensieve model refresh --stale --wait --json > "$RUNNER_TEMP/refresh.json" || [ $? -eq 3 ]
          jq -rn 'input.operations[]
            | if .status != "failed" then ""
              elif .engine == "extractive" and (.cause | IN("refused", "no_evidence")) then "::warning::"
              else "::error::"
              end + "\(.model): \(.message)"' "$RUNNER_TEMP/refresh.json" | tee "$RUNNER_TEMP/refresh.txt"
          if grep -q '^::error::' "$RUNNER_TEMP/refresh.txt"; then exit 3; fi
      - name: Open a pull request with what was refreshed
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git add --all -- "$PENSIEVE_DIR"
          if git diff --cached --quiet; then exit 0; fi
          git switch -c pensieve/refresh
          git -c user.name="github-actions[bot]" -c user.email="41898282+github-actions[bot]@users.noreply.github.com" \
            commit -m "Update stale notes and models"
          # The checkout keeps no credentials, so git is given the token for this command only.
          helper="!f() { echo username=x-access-token; echo password=\$GH_TOKEN; }; f"
          git -c credential.helper= -c credential.helper="$helper" push --force origin pensieve/refresh
          if [ -z "$(gh pr list --head pensieve/refresh --json number --jq '.[].number')" ]; then
            gh pr create --head pensieve/refresh --title "Update stale notes and models" \
              --body "The code or the sources under them changed. Check each note against the code that it cites, and each claim against its footnote."
          fi
