# `docker compose run --rm setup` writes .env, which holds the settings. docs/compose.md has the rest.
# Whoever controls a container that holds the Docker socket controls this machine.

x-socket: &socket
  type: bind
  source: ${DOCKER_SOCKET:-/var/run/docker.sock}
  target: /var/run/docker.sock
  bind: {create_host_path: false}

x-settings: &settings
  type: bind
  source: ./.env
  target: /run/judgeport.env
  read_only: true
  bind: {create_host_path: false}

x-judgeport: &judgeport
  build: .
  restart: unless-stopped
  env_file:
    - {path: .env, required: false} # or setup could not run
  environment:
    HOST: 0.0.0.0
    PORT: 2358
    POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:-}
  # deploy/entrypoint.py reads .env, joins the socket's group, and becomes a user with no capabilities.
  user: "0"
  cap_drop: [ALL]
  cap_add: [DAC_OVERRIDE, SETGID, SETUID]
  security_opt: [no-new-privileges]
  stop_grace_period: 15s${SHUTDOWN_TIMEOUT_MS:-5000}ms
  depends_on:
    database: {condition: service_healthy, required: false}

services:
  server:
    <<: *judgeport
    ports:
      - 127.0.0.1:${PORT:-2358}:2358
    volumes: [*socket, *settings, data:/data]

  worker:
    <<: *judgeport
    profiles: [postgresql, workers]
    command: [worker]
    healthcheck:
      test: [CMD, "true"] # it has no port to ask, and Compose 2.26 cannot --wait for a check that is disabled
    volumes: [*socket, *settings]
    deploy:
      replicas: 2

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

  # In a container, so that it is the same in every shell.
  setup:
    image: debian:trixie-slim
    profiles: [setup]
    network_mode: none
    volumes:
      - .:/project
    working_dir: /project
    command:
      - sh
      - -ec
      - |
        if [ -e .env ]; then echo 'There is a .env already. It is unchanged.'; exit; fi
        secret() { od -An -N24 -tx1 /dev/urandom | tr -d ' \n'; }
        umask 077
        cat >.env <<END
        API_KEY=$$(secret)

        # For PostgreSQL and two workers:
        #COMPOSE_PROFILES=postgresql
        #POSTGRES_PASSWORD=$$(secret)
        END
        chown --reference=. .env
        grep ^API_KEY .env

volumes:
  data:
  database:
