# `npm run test:package` runs these commands, outside Docker. See docs/deploy.md.
FROM node:22-bookworm AS build
WORKDIR /src
COPY . .
RUN npm pack
WORKDIR /app
RUN npm init --yes && npm install --no-audit --no-fund ../src/oncegate-*.tgz && mkdir .oncegate

FROM node:22-bookworm-slim
WORKDIR /app
COPY --from=build --chown=node /app .
USER node
ENV HOST=0.0.0.0
ENV PORT=3000
HEALTHCHECK CMD node -e "fetch('http://127.0.0.1:$PORT/api/ops/health').then(({ ok }) => process.exit(ok ? 0 : 1))"
ENTRYPOINT ["node_modules/.bin/oncegate"]
