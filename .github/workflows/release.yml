# Builds every prebuild, packs them, tries the tarball on each platform, and for a tag publishes it.
name: Release

on:
  push:
    tags: ['v*']
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  prebuild:
    strategy:
      matrix:
        # Linux builds for Windows too.
        os: [ubuntu-24.04, macos-15]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - if: runner.os == 'Linux'
        uses: mamba-org/setup-micromamba@v2
      - if: runner.os == 'Linux'
        run: dirname "$MAMBA_EXE" >> "$GITHUB_PATH"
        shell: bash -leo pipefail {0}
      - if: runner.os == 'macOS'
        run: brew install vulkan-headers
      - run: npm install --no-save --ignore-scripts
      - run: npm run build:prebuild
      - uses: actions/upload-artifact@v4
        with:
          name: prebuilds-${{ runner.os }}
          path: prebuilds
          if-no-files-found: error

  pack:
    needs: prebuild
    runs-on: ubuntu-24.04
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - uses: actions/download-artifact@v4
        with:
          pattern: prebuilds-*
          path: prebuilds
          merge-multiple: true
      - run: npm install --no-save --ignore-scripts
      - run: node scripts/pack.js
      - uses: actions/upload-artifact@v4
        with:
          name: tarball
          path: gpu-tracer-*.tgz
          if-no-files-found: error

  try:
    needs: pack
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-24.04, ubuntu-24.04-arm, windows-2025, macos-15, macos-15-intel]
        node: ['20', latest]
    runs-on: ${{ matrix.os }}
    steps:
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
      - uses: actions/download-artifact@v4
        with:
          name: tarball
      - run: npm install --prefix . ./gpu-tracer-*.tgz
      - name: Load the addon and the layer
        run: node -e "require('gpu-tracer').createGpuTracer().closeSync()"
      - name: Time work on lavapipe
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y libvulkan1 mesa-vulkan-drivers
          npx --no gpu-tracer doctor

  publish:
    needs: try
    if: github.ref_type == 'tag'
    runs-on: ubuntu-24.04
    environment: npm
    permissions:
      id-token: write
    steps:
      # Its npm can publish as a trusted publisher, with no token.
      - uses: actions/setup-node@v4
        with:
          node-version: 24
      - uses: actions/download-artifact@v4
        with:
          name: tarball
      # There is no such file unless the tag names the version in package.json.
      - run: npm publish "./gpu-tracer-${GITHUB_REF_NAME#v}.tgz"
