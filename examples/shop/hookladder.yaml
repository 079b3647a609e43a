gateway: kasera
app:
  start: node server.js
  env:
    KASERA_BASE_URL: ${HOOKLADDER_URL}
    KASERA_API_KEY: ${HOOKLADDER_API_KEY}
    KASERA_WEBHOOK_SECRET: ${HOOKLADDER_SECRET}
    DATABASE: ${HOOKLADDER_DATABASE}
  webhook: /webhook
  database: ${HOOKLADDER_TMP}/shop.db
  new_order: POST /orders
scenarios: [scenarios/]
