# Runs the checks, builds every prebuild, packs them, tries the tarball on each platform, and for a tag publishes it.
name: Release

on:
  push:
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

defaults:
  run:
    shell: bash

jobs:
  checks:
    runs-on: ubuntu-24.04
    container:
      # The checks install Debian's packages. One of them makes a network of its own, which takes these privileges.
      image: node:20-bookworm
      options: --init --cap-add SYS_ADMIN --cap-add NET_ADMIN --security-opt seccomp=unconfined --security-opt apparmor=unconfined --shm-size 1g
    steps:
      - uses: actions/checkout@v4
      # The checkout belongs to another user than the container's.
      - run: git config --global --add safe.directory "$GITHUB_WORKSPACE"
      - uses: mamba-org/setup-micromamba@v2
        with:
          micromamba-binary-path: /usr/local/bin/micromamba
          init-shell: none
      - run: bash .ci/run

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
      # npm refuses provenance unless the package names the repository that built it.
      - run: npm pkg set repository.type=git "repository.url=git+$GITHUB_SERVER_URL/$GITHUB_REPOSITORY.git"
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
      - uses: actions/checkout@v4
        with:
          path: source
      - uses: actions/setup-node@v4
        with:
          node-version: ${{ matrix.node }}
      - uses: actions/download-artifact@v4
        with:
          name: tarball
      - name: Install the tarball, and the webgpu package of the examples
        run: |
          version=$(node -p "require('./source/examples/package.json').dependencies.webgpu")
          npm install --prefix . ./gpu-tracer-*.tgz "webgpu@$version"
      - name: Load the addon and the layer
        run: node -e "require('gpu-tracer').createGpuTracer().closeSync()"
      - name: Time work on lavapipe
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update
          sudo apt-get install -y libvulkan1 mesa-vulkan-drivers
          npx --no gpu-tracer doctor
      - name: Trace a WebGPU program
        # A runner with an Intel Mac does not always have a Metal device.
        continue-on-error: ${{ matrix.os == 'macos-15-intel' }}
        run: cp source/scripts/try-package.mjs . && node try-package.mjs

  publish:
    needs: [checks, try]
    if: github.ref_type == 'tag' && startsWith(github.ref_name, 'v')
    runs-on: ubuntu-24.04
    environment: npm
    permissions:
      id-token: write
    steps:
      # Its npm can publish as a trusted publisher.
      - uses: actions/setup-node@v4
        with:
          node-version: 24
          registry-url: https://registry.npmjs.org
      - uses: actions/download-artifact@v4
        with:
          name: tarball
      # There is no such file unless the tag names the version in package.json.
      - run: npm publish --provenance --access public "./gpu-tracer-${GITHUB_REF_NAME#v}.tgz"
        env:
          # Only a package that exists can have a trusted publisher, so the first version needs a token.
          NODE_AUTH_TOKEN: ${{ secrets.NPM_TOKEN }}
