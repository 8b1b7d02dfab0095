# Untried: actionlint passes this file, but it has never run on GitHub.
name: checks

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test-and-build:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - name: Install Qt's libraries and the programs that check the exports
        if: runner.os == 'Linux'
        run: .ci/debian-packages
      - run: python -m pip install -e ".[test,standalone]"
      - run: python -m pytest -n logical
      - name: Install NSIS, which makes the installer
        if: runner.os == 'Windows'
        run: |
          choco install nsis --yes --no-progress
          echo 'C:\Program Files (x86)\NSIS' >> "$GITHUB_PATH"
      - name: Build the Windows installer, the macOS image or the Linux archive
        run: python -m standalone.build
      - name: Try the standalone application
        run: python -m pytest standalone/check.py
      - uses: actions/upload-artifact@v7
        with:
          name: treegui-${{ runner.os }}
          path: dist/treegui-*
          if-no-files-found: error
