# asktell on Postgres, with any number of replicas behind one port. See docs/operations.md.
name: asktell

services:
  proxy:
    image: nginx:stable-alpine
    ports:
      - "${ASKTELL_PUBLISH:-127.0.0.1:8000}:8000"
    volumes:
      - ./docker/nginx.conf:/etc/nginx/conf.d/default.conf:ro
    depends_on:
      asktell:
        condition: service_healthy
    restart: unless-stopped

  asktell:
    build: .
    environment:
      ASKTELL_API_KEY: ${ASKTELL_API_KEY:?Set it in .env, as docs/operations.md shows}
      ASKTELL_DATABASE_URL: postgresql://asktell@database/asktell
      # Outside the URL, a password needs no escaping.
      PGPASSWORD: ${POSTGRES_PASSWORD:?Set it in .env, as docs/operations.md shows}
      # Only the proxy can reach a replica.
      FORWARDED_ALLOW_IPS: "*"
    deploy:
      replicas: ${ASKTELL_REPLICAS:-1}
    depends_on:
      database:
        condition: service_healthy
    # Longer than the service's own wait for requests that are under way.
    stop_grace_period: 40s
    restart: unless-stopped

  database:
    image: postgres:17
    environment:
      POSTGRES_USER: asktell
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env, as docs/operations.md shows}
    volumes:
      - database:/var/lib/postgresql/data
    healthcheck:
      # Over TCP, because the server that sets up a new volume listens on a socket alone.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=asktell]
      interval: 5s
      start_period: 60s
    restart: unless-stopped

volumes:
  database:
