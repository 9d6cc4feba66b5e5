FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETARCH
ARG VERSION=unknown
ARG REVISION
RUN GOARCH=$TARGETARCH make install install-esxi PREFIX=/out VERSION=$VERSION REVISION=$REVISION

FROM scratch
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/bin/ /usr/bin/
COPY LICENSE /
USER 65534:65534
EXPOSE 14791
ENTRYPOINT ["/usr/bin/roce_exporter"]
