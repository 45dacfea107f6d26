# Copy this to .github/workflows/judge.yml in a repository that has a judge.yaml.
name: Judge

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  judge:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    env:
      # Where pip finds the judge: a folder of this repository, or git+https://HOST/PATH@COMMIT.
      # Change the default here, or set the repository variable.
      JUDGE_SOURCE: ${{ vars.JUDGE_SOURCE || '.' }}
      JUDGE_CACHE_DIR: /tmp/judge-cache
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false

      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"

      - name: Install the judge
        run: python -m pip install "$JUDGE_SOURCE"

      - name: Restore builds and runs
        uses: actions/cache/restore@v5
        with:
          path: ${{ env.JUDGE_CACHE_DIR }}
          key: judge-cache-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: judge-cache-

      # Only pull requests are compared, so merging one accepts what it changed.
      - name: Restore the report of the main branch
        if: github.event_name == 'pull_request'
        uses: actions/cache/restore@v5
        with:
          path: judge-baseline.json
          key: judge-baseline-${{ github.event.pull_request.base.sha }}
          restore-keys: judge-baseline-

      - name: Judge
        run: |
          compare=()
          if [ -f judge-baseline.json ]; then
            compare=(--baseline judge-baseline.json)
          elif [ "${GITHUB_EVENT_NAME:-}" = pull_request ]; then
            echo "::warning::There is no report of main to compare with. Rerun its last job."
          fi
          mkdir -p judge-reports
          judge run --require-toolchains "${compare[@]}" --markdown "$GITHUB_STEP_SUMMARY" \
            --html judge-reports/report.html --junit judge-reports/junit.xml \
            --json-file judge-reports/report.json

      - name: Upload the reports
        if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v6
        with:
          name: judge-reports
          path: judge-reports

      - name: Save builds and runs
        if: ${{ !cancelled() }}
        uses: actions/cache/save@v5
        with:
          path: ${{ env.JUDGE_CACHE_DIR }}
          key: judge-cache-${{ github.run_id }}-${{ github.run_attempt }}

      - name: Make this report the baseline
        if: github.event_name == 'push'
        run: cp judge-reports/report.json judge-baseline.json

      - name: Save the baseline
        if: github.event_name == 'push'
        uses: actions/cache/save@v5
        with:
          path: judge-baseline.json
          key: judge-baseline-${{ github.sha }}
