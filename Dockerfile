FROM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION
RUN CGO_ENABLED=0 go build -trimpath -ldflags "-X main.version=$VERSION" -o /out/ ./cmd/toolgate ./examples/upstream && mkdir /data

FROM scratch AS demo-upstream
COPY --from=build /out/upstream /upstream
USER 65532:65532
ENTRYPOINT ["/upstream"]

# The last stage, so a plain `docker build .` gives this one.
FROM scratch AS toolgate
# For a semantic validator on HTTPS.
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /out/toolgate /toolgate
# The default store is toolgate.db in the working folder. A new volume takes this owner.
COPY --from=build --chown=65532:65532 /data /data
WORKDIR /data
VOLUME /data
USER 65532:65532
ENTRYPOINT ["/toolgate"]
