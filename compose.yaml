# One node on PostgreSQL and Redis, with the config in ./config. See docs/deploy.md.
services:
  oncegate:
    build: .
    command: ["--config", "config/oncegate.config.ts", "--admin-port", "3001"]
    environment:
      DATABASE_URL: postgres://postgres:${POSTGRES_PASSWORD}@postgres:5432/postgres
      REDIS_URL: redis://redis:6379
      ONCEGATE_ADMIN_TOKEN: ${ONCEGATE_ADMIN_TOKEN:-}
    volumes: ["./config:/app/config:ro"]
    ports: ["3000:3000", "127.0.0.1:3001:3001"]
    init: true
    restart: unless-stopped
    # Running calls get this long to finish.
    stop_grace_period: 160s
    depends_on:
      postgres: { condition: service_healthy }
      redis: { condition: service_started }

  postgres:
    image: postgres:17
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set it in .env, to letters and digits}
    volumes: ["postgres:/var/lib/postgresql/data"]
    restart: unless-stopped
    healthcheck: { test: ["CMD", "pg_isready", "--host", "127.0.0.1"], interval: 2s, retries: 30 }

  redis:
    image: redis:7
    restart: unless-stopped

volumes:
  postgres:
