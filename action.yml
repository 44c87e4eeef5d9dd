name: pi-contract-doctor
description: Checks pi extensions against a pi release, with annotations and a job summary.
inputs:
  pi:
    description: The pi to check against. A version, latest, a folder or an executable.
    default: latest
  paths:
    description: Extension files, folders or packages, one a line. Empty checks the project's .pi folder.
    default: ""
  strict:
    description: Fail on any error, in optional extensions too.
    default: "true"
  static:
    description: Run no extension code.
    default: "false"
  exercise:
    description: Also rehearse whole sessions. On GitHub's Ubuntu runners this installs and enables the sandbox.
    default: "false"
  fail-on:
    description: The least severity that fails the check, error or warning.
    default: error
  working-directory:
    description: The folder that pi would start in.
    default: "."
runs:
  using: composite
  steps:
    - name: Build the doctor
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH"
        [ -d node_modules ] || npm ci --omit=dev --omit=peer --ignore-scripts --no-audit --no-fund
        [ -d dist ] || node scripts/build.mjs
    - name: Set up the sandbox
      if: inputs.exercise != 'false' && runner.os == 'Linux' && runner.environment == 'github-hosted'
      shell: bash
      # Ubuntu 24.04 withholds the user namespaces that bubblewrap needs. Without them the doctor says what it skipped.
      run: |
        command -v bwrap || { sudo apt-get update -qq && sudo apt-get install -qq bubblewrap; }
        sudo sysctl -e -w kernel.apparmor_restrict_unprivileged_userns=0
    - name: Check the extensions
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      # Inputs go through the environment, so that the shell never reads them as code.
      env:
        INPUT_PI: ${{ inputs.pi }}
        INPUT_PATHS: ${{ inputs.paths }}
        INPUT_STRICT: ${{ inputs.strict }}
        INPUT_STATIC: ${{ inputs.static }}
        INPUT_EXERCISE: ${{ inputs.exercise }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
      run: |
        args=(doctor --approve --format github "--pi=$INPUT_PI" "--fail-on=${INPUT_FAIL_ON:-error}")
        if [ "$INPUT_STRICT" != false ]; then args+=(--strict); fi
        if [ "$INPUT_STATIC" != false ]; then args+=(--static); fi
        if [ "${INPUT_EXERCISE:-false}" != false ]; then args+=(--exercise); fi
        args+=(--)
        while read -r path; do
          if [ -n "$path" ]; then args+=("$path"); fi
        done <<< "$INPUT_PATHS"
        node "$GITHUB_ACTION_PATH/dist/cli/main.js" "${args[@]}"
