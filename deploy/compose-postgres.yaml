# Keeps the store and the history in PostgreSQL. From the repository's root:
#
#   docker compose -f docker-compose.yaml -f deploy/compose-postgres.yaml up --build
#
# Set POSTGRES_PASSWORD first, in the shell or in .env. No port is published.
services:
  toolgate:
    environment:
      TOOLGATE_STORE: postgres://toolgate@postgres/toolgate?sslmode=disable
      # Outside the URL, a password needs no percent-encoding.
      PGPASSWORD: &password ${POSTGRES_PASSWORD:?choose a password for the database}
    depends_on:
      postgres: {condition: service_healthy}

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: toolgate
      POSTGRES_PASSWORD: *password
    healthcheck:
      test: [CMD, pg_isready, --host=127.0.0.1, --username=toolgate]
      interval: 2s
      retries: 30
    volumes:
      - postgres:/var/lib/postgresql/data

volumes:
  postgres:
