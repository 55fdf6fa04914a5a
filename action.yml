name: scopestore
description: Compare evaluation results with a baseline, report on the pull request, and promote on a merge.

inputs:
  results:
    description: The results file, folder or glob.
    required: true
  baseline:
    description: The baseline's name. Each name has a comment of its own.
    default: main
  remote:
    description: Where the baseline lives, such as s3://bucket/prefix. By default, the remote in scopestore.toml.
    default: ""
  file:
    description: Or the committed file that it lives in, such as baseline.json.
    default: ""
  options:
    description: More options for `scopestore ci`, such as `--primary correct --deterministic`.
    default: ""
  promote:
    description: Whether to promote. By default, on a push to the default branch.
    default: ${{ github.event_name == 'push' && github.ref_name == github.event.repository.default_branch }}
  comment:
    description: Whether to comment on a pull request.
    default: "true"
  token:
    description: The token to comment with.
    default: ${{ github.token }}

outputs:
  exit-code:
    description: That of `scopestore ci`. 11 is a real loss, and 12 is evidence that cannot tell.
    value: ${{ steps.check.outputs.exit-code }}
  report:
    description: The path of the report, in Markdown.
    value: ${{ steps.check.outputs.report }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v5
      with:
        python-version: "3.12"
        update-environment: false
    - name: Install scopestore
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      run: |
        "$PYTHON" -m venv "$RUNNER_TEMP/scopestore"
        "$RUNNER_TEMP/scopestore/bin/python" -m pip install --quiet "${GITHUB_ACTION_PATH}[all]"
    - id: check
      name: Check the results
      shell: bash
      env:
        INPUT_RESULTS: ${{ inputs.results }}
        INPUT_BASELINE: ${{ inputs.baseline }}
        INPUT_REMOTE: ${{ inputs.remote }}
        INPUT_FILE: ${{ inputs.file }}
        INPUT_OPTIONS: ${{ inputs.options }}
        INPUT_PROMOTE: ${{ inputs.promote }}
        INPUT_COMMENT: ${{ inputs.comment }}
        GH_TOKEN: ${{ inputs.token }}
      run: |
        "$RUNNER_TEMP/scopestore/bin/python" "$GITHUB_ACTION_PATH/action/check.py"
