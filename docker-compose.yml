# Litcurate for a team. Put POSTGRES_PASSWORD in a file called .env first: see docs/reference/deployment.md.
name: litcurate

x-app: &app
  build: .
  restart: unless-stopped
  init: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  env_file:
    - {path: .env, required: false}  # Any LITCURATE_* setting.
  environment:
    LITCURATE_DATABASE_URL: postgres://litcurate:${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}@postgres/litcurate
    LITCURATE_BROKER_URL: redis://redis
    LITCURATE_HOME: /data
  volumes:
    - data:/data
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_healthy}
  logging: &logging
    driver: local  # Rotates.

x-background: &background
  <<: *app
  stop_grace_period: 30s  # To hand its job back.
  healthcheck:
    test: [CMD-SHELL, "find /tmp/alive -mmin -2 | grep -q ."]
    interval: 15s
    start_period: 1m

x-training: &training
  <<: *background
  command: [litcurate, worker, gpu, --alive-file, /tmp/alive]
  cpu_shares: 420  # Of 1024. Niceness counts only within a container.

services:
  postgres:
    image: postgres:17
    restart: unless-stopped
    shm_size: 256m
    environment:
      POSTGRES_USER: litcurate
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, litcurate]
      interval: 5s
      retries: 20
    logging: *logging

  redis:
    image: redis:7
    command: [redis-server, --save, ""]  # The jobs are in the database.
    restart: unless-stopped
    tmpfs: /data
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
      retries: 20
    logging: *logging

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
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as web; web.urlopen('http://127.0.0.1:8000/healthz')"]
      interval: 15s
      start_period: 1m

  scheduler:
    <<: *background
    command: [litcurate, scheduler, --alive-file, /tmp/alive]

  instant:
    <<: *background
    command: [litcurate, worker, instant, --alive-file, /tmp/alive]

  interactive:
    <<: *background
    command: [litcurate, worker, interactive, --alive-file, /tmp/alive]
    cpu_shares: 650

  default:
    <<: *background
    command: [litcurate, worker, default, --alive-file, /tmp/alive]
    cpu_shares: 650

  gpu:
    <<: *training
    deploy:
      replicas: ${CPU_TRAINERS:-1}  # 0 leaves all training to gpu-nvidia.

  gpu-nvidia:
    <<: *training
    profiles: [nvidia]
    build: {context: ., args: {TORCH: cuda}}
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}

volumes:
  data:
  postgres:
