# Builds a bundle for each system and chats in it. It passes actionlint, but has never been run:
# only the Linux bundle has been built, by calling installer/bundle.py directly.
name: Bundles

on:
  workflow_dispatch:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  bundle:
    strategy:
      fail-fast: false
      matrix:
        include:
          - { os: ubuntu-22.04, launcher: mindloft }
          - { os: macos-15, launcher: Mindloft.app/Contents/MacOS/mindloft }
          - { os: windows-2022, launcher: mindloft.cmd }
    runs-on: ${{ matrix.os }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Allow long paths
        if: runner.os == 'Windows'
        shell: pwsh
        run: Set-ItemProperty HKLM:\SYSTEM\CurrentControlSet\Control\FileSystem LongPathsEnabled 1
      - name: Build
        run: python installer/bundle.py
      - name: Chat in it
        env:
          MINDLOFT_MODEL: smollm2-135m
          LAUNCHER: ${{ matrix.launcher }}
        run: |
          bundle=("$PWD"/dist/Mindloft-*/)
          cd "$RUNNER_TEMP"
          "${bundle[0]}$LAUNCHER" ask "Hello" --reply-length 16
      - name: Make the disk image
        if: runner.os == 'macOS'
        run: |
          codesign --force --deep --sign - dist/Mindloft-*/Mindloft.app
          hdiutil create -volname Mindloft -srcfolder dist/Mindloft-*/ -format UDZO dist/Mindloft.dmg
      - name: Make the installer
        if: runner.os == 'Windows'
        shell: pwsh
        run: iscc (Resolve-Path dist/Mindloft-*/mindloft.iss).Path
      - uses: actions/upload-artifact@v4
        with:
          name: mindloft-${{ matrix.os }}
          path: |
            dist/*.tar.gz
            dist/*.zip
            dist/*.dmg
            dist/*.exe
