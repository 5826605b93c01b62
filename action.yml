name: specgap
description: Find the names that tasks' hidden tests need and their texts never state.
branding:
  icon: search
  color: orange

inputs:
  paths:
    description: Tasks, folders of tasks or data sets, one on each line.
    default: .
  repos:
    description: A folder that holds repositories as owner/name.
  baseline:
    description: A saved JSON report. Only what it lacks fails the step.
  changed-since:
    description: A git revision. Only the tasks that differ from it are audited.
  min-confidence:
    description: certain, likely or possible.
    default: likely
  sarif:
    description: A file to write a SARIF report to.
  html:
    description: A file to write an HTML report to.
  extras:
    description: Extras to install, such as parquet, with commas between them.
  python:
    description: The Python, 3.11 or later, to install specgap with.
    default: python3

outputs:
  status:
    description: The exit status of `specgap check`.
    value: ${{ steps.check.outputs.status }}

runs:
  using: composite
  steps:
    - name: Install specgap
      shell: bash
      env:
        INPUT_PYTHON: ${{ inputs.python }}
        INPUT_EXTRAS: ${{ inputs.extras }}
      # With -I, Python imports nothing from the checkout that is being audited.
      run: |
        "$INPUT_PYTHON" -I -m venv --clear "$RUNNER_TEMP/specgap"
        "$RUNNER_TEMP/specgap/bin/pip" install --quiet --disable-pip-version-check \
          --constraint "$GITHUB_ACTION_PATH/requirements.lock" "$GITHUB_ACTION_PATH${INPUT_EXTRAS:+[$INPUT_EXTRAS]}"
    - name: Audit the tasks
      id: check
      shell: bash
      env:
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_REPOS: ${{ inputs.repos }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_CHANGED_SINCE: ${{ inputs.changed-since }}
        INPUT_MIN_CONFIDENCE: ${{ inputs.min-confidence }}
        INPUT_SARIF: ${{ inputs.sarif }}
        INPUT_HTML: ${{ inputs.html }}
      run: |
        summary="$RUNNER_TEMP/specgap-summary.md"
        : > "$summary"
        arguments=(--format github --also markdown "$summary" "--min-confidence=$INPUT_MIN_CONFIDENCE")
        [ -z "$INPUT_REPOS" ] || arguments+=("--repos=$INPUT_REPOS")
        [ -z "$INPUT_BASELINE" ] || arguments+=("--baseline=$INPUT_BASELINE")
        [ -z "$INPUT_CHANGED_SINCE" ] || arguments+=("--changed-since=$INPUT_CHANGED_SINCE")
        [ -z "$INPUT_SARIF" ] || arguments+=(--also sarif "$INPUT_SARIF")
        [ -z "$INPUT_HTML" ] || arguments+=(--also html "$INPUT_HTML")
        arguments+=(--)
        while IFS= read -r path; do
          [ -z "$path" ] || arguments+=("$path")
        done <<< "${INPUT_PATHS//$'\r'/}"

        status=0
        "$RUNNER_TEMP/specgap/bin/specgap" check "${arguments[@]}" || status=$?
        cat "$summary" >> "$GITHUB_STEP_SUMMARY"
        echo "status=$status" >> "$GITHUB_OUTPUT"
        exit "$status"
