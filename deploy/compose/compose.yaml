# A sample shop that trades, its warehouse, Starfeed, Prometheus and Grafana:
#   docker compose -f deploy/compose/compose.yaml up --build
# The passwords are for a try on one machine, so every port is bound to loopback.

x-postgres: &postgres
  image: postgres:17
  healthcheck:
    # Over TCP, which the server opens only once its init scripts have run.
    test: [CMD, pg_isready, --host=127.0.0.1, --username=postgres]
    interval: 2s
    retries: 60

services:
  shop:
    <<: *postgres
    command: [postgres, -c, wal_level=logical, -c, max_slot_wal_keep_size=2GB]
    environment: {POSTGRES_DB: shop, POSTGRES_PASSWORD: sample}
    ports: ["127.0.0.1:15432:5432"]
    volumes:
      - shop:/var/lib/postgresql/data
      - ../../loader/src/main/resources/dev/starfeed/loader/demo/retail.sql:/docker-entrypoint-initdb.d/1-retail.sql:ro
      - ./seed.sql:/docker-entrypoint-initdb.d/2-seed.sql:ro

  trade:
    image: postgres:17
    init: true
    command: [sh, -c, "while psql --quiet --file=/trade.sql; do sleep 1; done"]
    environment: {PGHOST: shop, PGDATABASE: shop, PGUSER: postgres, PGPASSWORD: sample}
    restart: unless-stopped
    volumes:
      - ./trade.sql:/trade.sql:ro
    depends_on:
      shop: {condition: service_healthy}

  warehouse:
    <<: *postgres
    environment: {POSTGRES_DB: warehouse, POSTGRES_PASSWORD: sample}
    ports: ["127.0.0.1:15433:5432"]
    volumes:
      - warehouse:/var/lib/postgresql/data

  starfeed:
    build: {context: ../.., dockerfile: deploy/Dockerfile}
    image: starfeed
    environment:
      SHOP_URL: postgresql://postgres:sample@shop/shop
      WAREHOUSE_URL: postgresql://postgres:sample@warehouse/warehouse
      # Taken from your shell. Without one, reloads over HTTP are off.
      STARFEED_TOKEN:
    ports: ["127.0.0.1:9464:9464"]
    read_only: true
    tmpfs: ["/tmp:exec"]
    cap_drop: [ALL]
    mem_limit: 1g
    restart: unless-stopped
    volumes:
      - ../../loader/src/main/resources/dev/starfeed/loader/demo/retail.yaml:/etc/starfeed/starfeed.yaml:ro
    depends_on:
      shop: {condition: service_healthy}
      warehouse: {condition: service_healthy}

  prometheus:
    image: prom/prometheus:v2.53.0
    entrypoint:
      - sh
      - -c
      - >-
        sh /monitoring/plain-rules.sh > /tmp/starfeed-rules.yaml &&
        exec prometheus --config.file=/etc/prometheus/prometheus.yaml --storage.tsdb.path=/prometheus
    ports: ["127.0.0.1:9090:9090"]
    volumes:
      - ./prometheus.yaml:/etc/prometheus/prometheus.yaml:ro
      - ../monitoring:/monitoring:ro

  grafana:
    image: grafana/grafana:11.1.0
    environment:
      GF_AUTH_ANONYMOUS_ENABLED: "true"
      GF_DASHBOARDS_DEFAULT_HOME_DASHBOARD_PATH: /dashboards/starfeed.json
    ports: ["127.0.0.1:3000:3000"]
    volumes:
      - ./grafana-datasource.yaml:/etc/grafana/provisioning/datasources/prometheus.yaml:ro
      - ./grafana-dashboards.yaml:/etc/grafana/provisioning/dashboards/starfeed.yaml:ro
      - ../monitoring/dashboard.json:/dashboards/starfeed.json:ro

volumes:
  shop:
  warehouse:
