FROM python:3.11-slim AS build
WORKDIR /source
COPY pyproject.toml README.md LICENSE ./
COPY service service
COPY migrations migrations
RUN python -m venv /opt/asktell && /opt/asktell/bin/pip install --no-cache-dir .

FROM python:3.11-slim
RUN useradd --uid 10001 --no-create-home asktell && install --directory --owner asktell --mode 700 /data
COPY --from=build /opt/asktell /opt/asktell
ENV PATH=/opt/asktell/bin:$PATH \
    ASKTELL_DATA_DIR=/data \
    ASKTELL_HOST=0.0.0.0 \
    ASKTELL_PORT=8000 \
    PYTHONUNBUFFERED=1
USER 10001
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --timeout=10s --start-period=60s \
    CMD no_proxy=127.0.0.1 python -c "import urllib.request as r; r.urlopen('http://127.0.0.1:$ASKTELL_PORT/readyz')"
ENTRYPOINT ["asktell"]
CMD ["serve"]
