name: Pensieve

on:
  pull_request:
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
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@fbc6f3992d24b796d5a048ff273f7fcc4a7b6c09 # v5.1.0
        with:
          fetch-depth: 0 # Drift is found in the history.
          persist-credentials: false
      - uses: actions/setup-python@ece7cb06caefa5fff74198d8649806c4678c61a1 # v6.3.0
        with:
          python-version: "3.12"
      - run: pip install "${PENSIEVE_SOURCE:?Set the repository variable PENSIEVE_SOURCE}"
      - run: pensieve check --format github --since "$BASE"
        env:
          BASE: ${{ github.event.pull_request.base.sha }}

  refresh:
    name: refresh
    if: github.event_name != 'pull_request'
    runs-on: ubuntu-latest
    permissions:
      contents: write # To push the branch.
      pull-requests: write # To open the pull request.
    steps:
      - uses: actions/checkout@fbc6f3992d24b796d5a048ff273f7fcc4a7b6c09 # v5.1.0
        with:
          persist-credentials: false
      - uses: actions/setup-python@ece7cb06caefa5fff74198d8649806c4678c61a1 # v6.3.0
        with:
          python-version: "3.12"
      - run: pip install "${PENSIEVE_SOURCE:?Set the repository variable PENSIEVE_SOURCE}"
      - name: Refresh stale models
        env:
          ANTHROPIC_API_KEY: ${{ secrets.ANTHROPIC_API_KEY }}
        run: |
          pensieve consolidate --no-refresh
          pensieve model refresh --stale --wait
      - name: Open a pull request with what was refreshed
        if: ${{ !cancelled() }}
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git add --all -- "$PENSIEVE_DIR"
          if git diff --cached --quiet; then exit 0; fi
          git switch -c pensieve/refresh
          git -c user.name="github-actions[bot]" -c user.email="41898282+github-actions[bot]@users.noreply.github.com" \
            commit -m "Refresh stale mental models"
          # The checkout keeps no credentials, so git is given the token for this command only.
          helper="!f() { echo username=x-access-token; echo password=\$GH_TOKEN; }; f"
          git -c credential.helper= -c credential.helper="$helper" push --force origin pensieve/refresh
          if [ -z "$(gh pr list --head pensieve/refresh --json number --jq '.[].number')" ]; then
            gh pr create --head pensieve/refresh --title "Refresh stale mental models" \
              --body "Their sources changed. Each claim has a footnote to check it against."
          fi
