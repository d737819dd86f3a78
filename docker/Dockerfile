FROM python:3.11-slim AS build
COPY . /source
RUN python -m venv /opt/assay && /opt/assay/bin/pip install --no-cache-dir "/source[cluster,postgres]"

FROM python:3.11-slim
# LightGBM links the system's OpenMP.
RUN apt-get update \
    && apt-get install -y --no-install-recommends libgomp1 \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --create-home --uid 1000 assay \
    && install -d -o assay -m 700 /workspace /artifacts
COPY --from=build /opt/assay /opt/assay
ENV PATH=/opt/assay/bin:$PATH \
    ASSAY_HOME=/workspace \
    DO_NOT_TRACK=1 \
    MLFLOW_DISABLE_TELEMETRY=true \
    PREFECT_SERVER_ANALYTICS_ENABLED=false
USER 1000
WORKDIR /home/assay
CMD ["assay", "serve"]
