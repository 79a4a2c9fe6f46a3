# Settings go in .env, beside this file. docs/operations.md says what to put there.
# Whoever controls a container that holds the Docker socket controls this machine.

x-judgeport: &judgeport
  build: .
  restart: unless-stopped
  env_file: .env
  environment:
    API_KEY: ${API_KEY:?set API_KEY in .env}
    DATABASE_URL: ${POSTGRES_PASSWORD:+postgresql://judgeport@database/judgeport}
    PGPASSWORD: ${POSTGRES_PASSWORD:-}
  group_add:
    - ${DOCKER_GID:?set DOCKER_GID in .env, to the group of /var/run/docker.sock}
  cap_drop: [ALL]
  security_opt: [no-new-privileges]
  stop_grace_period: 20s

services:
  server:
    <<: *judgeport
    ports:
      - 127.0.0.1:2358:2358
    volumes:
      - /var/run/docker.sock:/var/run/docker.sock
      - data:/data

  worker:
    <<: *judgeport
    profiles: [postgresql]
    command: [worker]
    healthcheck:
      disable: true
    volumes:
      - /var/run/docker.sock:/var/run/docker.sock
    deploy:
      replicas: 2
    depends_on:
      database:
        condition: service_healthy

  # With no password set, this image refuses to start.
  database:
    image: postgres:17
    profiles: [postgresql]
    restart: unless-stopped
    environment:
      POSTGRES_USER: judgeport
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=judgeport]
      interval: 5s
    volumes:
      - database:/var/lib/postgresql/data

volumes:
  data:
  database:
