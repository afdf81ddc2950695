# Profiles a pull request and its base in turns, in one job. One machine measures both, which is the sound way.
# Replace OWNER with the owner of the flamereport repository, and `make` and `./bench` with your own.
name: Profile
on: pull_request

permissions:
  contents: read
  pull-requests: write

jobs:
  profile:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2 # The checkout is a merge, and its first parent is the base.

      - name: Allow perf
        run: sudo sysctl kernel.perf_event_paranoid=1 kernel.kptr_restrict=0

      - name: Record both commits
        shell: bash
        run: |
          git worktree add --detach "$RUNNER_TEMP/base" HEAD^
          declare -A tree=([base]="$RUNNER_TEMP/base" [head]="$GITHUB_WORKSPACE")
          for side in base head; do make -C "${tree[$side]}"; done
          for run in base-1 head-1 head-2 base-2 base-3 head-3 head-4 base-4; do
            cd "${tree[${run%-*}]}"
            perf record -e cpu-clock -F 999 -g -o perf.data ./bench
            perf script -i perf.data > "$RUNNER_TEMP/$run.perf"
          done

      - uses: OWNER/flamereport@v0.1.0
        with:
          base: ${{ runner.temp }}/base-*.perf
          captures: ${{ runner.temp }}/head-*.perf
          # fail-over: 3%
