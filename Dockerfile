# docker build --tag lagwatch .
FROM debian:12-slim AS build
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates make
COPY --from=mambaorg/micromamba:2 /bin/micromamba /usr/local/bin/
WORKDIR /src

COPY . .
# The mount keeps the toolchain and the compiler's cache from one build to the next.
RUN --mount=type=cache,target=/src/.cache,sharing=locked \
    make install ZOOKEEPER=ON PREFIX=/image/opt/lagwatch && deploy/image-root.sh /image

FROM scratch
COPY --from=build /image /
ENV PATH=/opt/lagwatch/bin
USER 65534:65534
EXPOSE 9308
ENTRYPOINT ["/opt/lagwatch/bin/lagwatch"]
