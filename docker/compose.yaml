# A team's servers and runner. docs/teams.md explains them.
name: assay

x-assay: &assay
  image: assay:local
  pull_policy: never
  build:
    context: ..
    dockerfile: docker/Dockerfile
  init: true
  restart: unless-stopped

x-patience: &patience
  interval: 10s
  timeout: 10s
  retries: 6
  start_period: 2m

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: assay
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in docker/.env}
      POSTGRES_DB: mlflow
    volumes:
      - postgres:/var/lib/postgresql/data
      - ./databases.sql:/docker-entrypoint-initdb.d/databases.sql:ro
    healthcheck:
      <<: *patience
      # Over TCP, since the server that runs the first scripts listens on a socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --port=5432, --username=assay, --dbname=prefect]

  mlflow:
    <<: *assay
    command: [mlflow, server, --host=0.0.0.0, --port=5000, --workers=1]
    environment:
      MLFLOW_BACKEND_STORE_URI: postgresql+psycopg://assay@postgres:5432/mlflow
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in docker/.env}
      MLFLOW_ARTIFACTS_DESTINATION: /artifacts
      MLFLOW_SERVER_ALLOWED_HOSTS: mlflow:5000,localhost:*,127.0.0.1:*
      MLFLOW_SERVER_ENABLE_JOB_EXECUTION: "false"
    ports: ["127.0.0.1:5000:5000"]
    volumes: ["artifacts:/artifacts"]
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      <<: *patience
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:5000/health')"]

  prefect:
    <<: *assay
    command: [prefect, server, start, --host=0.0.0.0, --port=4200]
    environment:
      PREFECT_SERVER_DATABASE_CONNECTION_URL: postgresql+asyncpg://assay@postgres:5432/prefect
      PGPASSWORD: ${POSTGRES_PASSWORD:?set it in docker/.env}
      PREFECT_SERVER_API_AUTH_STRING: assay:${PREFECT_PASSWORD:?set it in docker/.env}
      PREFECT_SERVER_CORS_ALLOWED_ORIGINS: http://127.0.0.1:4200
      PREFECT_SERVER_UI_API_URL: /api
      PREFECT_SERVER_UI_STATIC_DIRECTORY: /home/assay/ui
    ports: ["127.0.0.1:4200:4200"]
    depends_on:
      postgres: {condition: service_healthy}
    healthcheck:
      <<: *patience
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:4200/api/ready')"]

  runner:
    <<: *assay
    command: [assay, serve, --no-standby]
    environment:
      MLFLOW_TRACKING_URI: http://mlflow:5000
      PREFECT_API_URL: http://prefect:4200/api
      PREFECT_API_AUTH_STRING: assay:${PREFECT_PASSWORD:?set it in docker/.env}
    env_file:
      - {path: runner.env, required: false}
    working_dir: /project
    volumes:
      - workspace:/workspace
      - ${PROJECT:?set it in docker/.env to the folder of your configs and data}:/project
    depends_on:
      mlflow: {condition: service_healthy}
      prefect: {condition: service_healthy}
    healthcheck:
      <<: *patience
      # The runner touches this file whenever it has asked Prefect for work.
      test: [CMD, python, -c, "import os, time; assert time.time() - os.path.getmtime('/workspace/heartbeat') < 60"]

  # Dask runs any code that it is sent, and has no password, so its port is not published.
  scheduler:
    <<: *assay
    profiles: [cluster]
    command: [dask, scheduler, --host=0.0.0.0, --port=8786, --no-dashboard, "--dashboard-address=127.0.0.1:8787"]
    healthcheck:
      <<: *patience
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8787/health')"]

  worker:
    <<: *assay
    profiles: [cluster]
    command: [dask, worker, "tcp://scheduler:8786", --no-dashboard, "--dashboard-address=127.0.0.1:8790"]
    depends_on:
      scheduler: {condition: service_healthy}
    healthcheck:
      <<: *patience
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8790/health')"]

volumes:
  postgres:
  artifacts:
  workspace:
