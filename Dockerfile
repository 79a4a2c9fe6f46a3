# The server's own image. Tasks run in other containers, on the engine whose socket it is given.
ARG BASE_IMAGE=debian:trixie-slim

FROM ${BASE_IMAGE} AS python
RUN apt-get update \
    && apt-get install --yes --no-install-recommends ca-certificates python3 \
    && rm -rf /var/lib/apt/lists/*

FROM python AS build
RUN apt-get update && apt-get install --yes --no-install-recommends python3-venv
WORKDIR /source
COPY . .
# Behind a proxy that signs with its own authority, put its bundle beside this file as ca.pem.
RUN if [ -f ca.pem ]; then export PIP_CERT=/source/ca.pem; fi \
    && python3 -m venv /opt/judgeport \
    && /opt/judgeport/bin/pip install --no-cache-dir --constraint requirements.txt .

FROM python
COPY --from=build /opt/judgeport /opt/judgeport
COPY deploy/entrypoint.py /opt/
# A clone on Windows may have CRLF, which would spoil the script's first line.
RUN tr -d '\r' </opt/entrypoint.py >/usr/local/bin/judgeport && chmod 755 /usr/local/bin/judgeport \
    && install -d -o 2358 -g 2358 /data
USER 2358:2358
ENV HOME=/data DATA_DIR=/data HOST=0.0.0.0 PORT=2358 LOG_FORMAT=json
VOLUME /data
EXPOSE 2358
# The first start on an engine builds the core image, which takes minutes. A 403 means that ALLOW_IP shuts out loopback.
HEALTHCHECK --interval=10s --timeout=5s --start-period=15m CMD ["python3", "-I", "-c", \
    "import os, http.client as h; c = h.HTTPConnection('127.0.0.1', int(os.environ['PORT'])); c.request('GET', '/api/v1/health'); exit(c.getresponse().status not in (200, 403))"]
ENTRYPOINT ["judgeport"]
CMD ["serve"]
