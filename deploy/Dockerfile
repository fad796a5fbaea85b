# From the repository's root:
#   docker build -f deploy/Dockerfile -t a2apark --build-arg VERSION=1.2.0 .
FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /source
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN CGO_ENABLED=0 GOOS=$TARGETOS GOARCH=$TARGETARCH go build -trimpath -buildvcs=false -o /image/a2apark \
      -ldflags "-s -w -X github.com/a2apark/a2apark/internal/version.release=$VERSION" ./cmd/a2apark \
 && cp LICENSE NOTICE /image/ \
 && install -D -m 644 /etc/ssl/certs/ca-certificates.crt /image/etc/ssl/certs/ca-certificates.crt \
 && install -d -m 1777 /image/tmp \
 && install -d -m 700 -o 65532 -g 65532 /image/data /image/var/data/a2apark

# There is no VOLUME: a nameless volume would pass for production's disk, and be lost with its container.
FROM scratch
COPY --from=build /image /
USER 65532:65532
WORKDIR /data
ENV HOST=0.0.0.0 PORT=4173
EXPOSE 4173
ENTRYPOINT ["/a2apark"]
CMD ["serve"]
