# Pushing the tag vVERSION publishes binaries, an image, the chart, checksums and a krew manifest,
# all under the repository that runs this.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

env:
  NAME: kube-lifecycle-exporter
  RUSTUP_TOOLCHAIN: "1.95"

jobs:
  binary:
    strategy:
      matrix:
        include:
          - {platform: linux-amd64, runner: ubuntu-24.04, target: x86_64-unknown-linux-gnu, static: true}
          - {platform: linux-arm64, runner: ubuntu-24.04-arm, target: aarch64-unknown-linux-gnu, static: true}
          - {platform: darwin-amd64, runner: macos-15, target: x86_64-apple-darwin, static: false}
          - {platform: darwin-arm64, runner: macos-15, target: aarch64-apple-darwin, static: false}
    runs-on: ${{ matrix.runner }}
    env:
      TARGET: ${{ matrix.target }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - name: Check that the tag is the chart's and the crate's version
        run: |
          grep -Fx "version: ${GITHUB_REF_NAME#v}" deploy/chart/Chart.yaml
          grep -Fx "version = \"${GITHUB_REF_NAME#v}\"" Cargo.toml
      - run: rustup toolchain install "$RUSTUP_TOOLCHAIN" --profile minimal --target "$TARGET"
      - if: matrix.static
        run: cargo rustc --release --locked --target "$TARGET" --bin "$NAME" -- -C target-feature=+crt-static -C link-arg=-Wl,-z,pack-relative-relocs
      - if: ${{ !matrix.static }}
        run: cargo build --release --locked --target "$TARGET"
      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.platform }}
          path: target/${{ matrix.target }}/release/${{ env.NAME }}
          if-no-files-found: error

  publish:
    needs: binary
    runs-on: ubuntu-24.04
    permissions:
      contents: write
      packages: write
    env:
      GH_TOKEN: ${{ github.token }}
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/download-artifact@v5
        with:
          path: binaries
      - name: Make the files
        run: |
          chmod +x binaries/*/"$NAME"
          deploy/package-release "$GITHUB_REPOSITORY" binaries release
      - name: Publish the image
        run: |
          for architecture in amd64 arm64; do
            buildah build --platform "linux/$architecture" --manifest localhost/release \
              --build-context "binary=binaries/linux-$architecture" \
              --label "org.opencontainers.image.source=https://github.com/$GITHUB_REPOSITORY" -f deploy/Dockerfile .
          done
          buildah login --username "$GITHUB_ACTOR" --password-stdin ghcr.io <<<"$GH_TOKEN"
          buildah manifest push --all localhost/release "docker://ghcr.io/${GITHUB_REPOSITORY,,}:${GITHUB_REF_NAME#v}"
      - name: Publish the chart
        run: |
          helm registry login --username "$GITHUB_ACTOR" --password-stdin ghcr.io <<<"$GH_TOKEN"
          helm push release/*.tgz "oci://ghcr.io/${GITHUB_REPOSITORY_OWNER,,}/charts"
      - name: Publish the release, with its part of the changelog
        run: |
          awk -v version="${GITHUB_REF_NAME#v}" '/^## /{inside = $2 == version; next} inside' CHANGELOG.md >notes.md
          gh release create "$GITHUB_REF_NAME" --verify-tag --notes-file notes.md release/*
