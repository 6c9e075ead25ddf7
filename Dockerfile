# The image for `mrhost run --on kubernetes`; see docs/clusters.md.
# This file is untested: the tests use an image with the same binary, made without Docker.
FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
RUN CGO_ENABLED=0 go build -trimpath -o /root/image/bin/mrhost ./cmd/mrhost && \
    install -d -m 1777 /root/image/tmp && \
    install -D -m 644 /etc/ssl/certs/ca-certificates.crt /root/image/etc/ssl/certs/ca-certificates.crt

# Modules arrive built, so a task needs only the binary, /tmp and the roots for TLS.
FROM scratch
COPY --from=build /root/image/ /
USER 65532:65532
ENTRYPOINT ["/bin/mrhost"]
