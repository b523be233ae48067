# From the repository's root: docker build -f deploy/Dockerfile -t kube-lifecycle-exporter:0.3.0 .
# To pack a static binary that you have already, add --build-context binary=ITS_FOLDER.

FROM docker.io/library/rust:1.95-trixie AS build
WORKDIR /build
COPY Cargo.toml Cargo.lock ./
COPY src src
# Not built, but Cargo refuses a manifest whose benchmarks are missing.
COPY benches benches
# Packed relocations save each process 0.4 MiB, which counts for the agent on every node.
RUN cargo rustc --release --locked --bin kube-lifecycle-exporter -- -C target-feature=+crt-static -C link-arg=-Wl,-z,pack-relative-relocs

FROM scratch AS binary
COPY --from=build /build/target/release/kube-lifecycle-exporter /

FROM scratch
COPY --from=binary /kube-lifecycle-exporter /usr/local/bin/
ENV PATH=/usr/local/bin
# Numeric, so that the kubelet can check runAsNonRoot.
USER 65532:65532
EXPOSE 8080
ENTRYPOINT ["/usr/local/bin/kube-lifecycle-exporter"]
