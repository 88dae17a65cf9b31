# Litcurate for a team. Put POSTGRES_PASSWORD in a file called .env first: see docs/operations.md.
name: litcurate

x-app: &app
  build: .
  restart: unless-stopped
  init: true
  environment:
    LITCURATE_DATABASE_URL: postgres://litcurate:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/litcurate
    LITCURATE_BROKER_URL: redis://redis
    LITCURATE_PUBLIC_URL: ${LITCURATE_PUBLIC_URL:-}
    LITCURATE_EMBEDDER: ${LITCURATE_EMBEDDER:-}
    LITCURATE_EUTILS_URL: ${LITCURATE_EUTILS_URL:-}
    LITCURATE_NCBI_API_KEY: ${LITCURATE_NCBI_API_KEY:-}
    LITCURATE_NCBI_EMAIL: ${LITCURATE_NCBI_EMAIL:-}
  volumes:
    - data:/data
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: litcurate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, litcurate]
      interval: 3s
      retries: 20

  redis:
    image: redis:7
    restart: unless-stopped
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 3s
      retries: 20

  migrate:
    <<: *app
    command: [litcurate, migrate]
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}

  web:
    <<: *app
    command: [litcurate, web, --host, 0.0.0.0, --port, "8000"]
    ports:
      - 127.0.0.1:8000:8000

  scheduler:
    <<: *app
    command: [litcurate, scheduler]

  instant:
    <<: *app
    command: [litcurate, worker, instant]

  interactive:
    <<: *app
    command: [litcurate, worker, interactive]

  default:
    <<: *app
    command: [litcurate, worker, default]

  gpu:
    <<: *app
    command: [litcurate, worker, gpu]

volumes:
  data:
  postgres:
