# Two replicas on PostgreSQL, behind Caddy, which gets its own certificate.
# Settings go in deploy/.env: see docs/reference/operating.md.
name: a2apark

x-replica: &replica
  build:
    context: ..
    dockerfile: deploy/Dockerfile
  restart: unless-stopped
  read_only: true
  cap_drop: [ALL]
  security_opt: ["no-new-privileges:true"]
  networks: [front, back]
  depends_on: [database]
  environment:
    COMPLETION_ENVIRONMENT: production
    CANONICAL_ORIGIN: https://${PARK_HOST:?the park's public host name}
    DATABASE_URL: postgres://park@database/park?sslmode=disable
    PGPASSWORD: ${POSTGRES_PASSWORD:?a password for the database}
    PARK_SHARE_SECRET: ${PARK_SHARE_SECRET:?the signing secret}
    PARK_TRUSTED_PROXIES: &front 172.29.73.0/24
    PARK_METRICS_ADDR: :9173
    # These are passed on if they are set.
    PARK_PREVIOUS_SECRETS:
    PARK_REVOKED_KEYS:
    PARK_RATE_LIMIT:
    PARK_TOTAL_RATE_LIMIT:
    PARK_RETENTION_DAYS:
    PARK_RETENTION_MB:
    PARK_SOURCE_URL:
    PARK_LOG_LEVEL:
    BENCH_ORIGIN:

services:
  park-1: *replica
  park-2: *replica

  database:
    image: postgres:17
    restart: unless-stopped
    networks: [back]
    volumes: ["database:/var/lib/postgresql/data"]
    environment:
      POSTGRES_USER: park
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}

  proxy:
    image: caddy:2.11
    restart: unless-stopped
    networks: [front]
    ports: ["80:80", "443:443"]
    volumes: ["./Caddyfile:/etc/caddy/Caddyfile:ro", "certificates:/data"]
    environment:
      PARK_HOST: ${PARK_HOST}
      PARK_REPLICAS: park-1:4173 park-2:4173

networks:
  front:
    ipam:
      config: [{ subnet: *front }]
  back:
    internal: true

volumes:
  database:
  certificates:
