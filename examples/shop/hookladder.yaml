gateway: kasera
app:
  start: node server.js
  env:
    KASERA_BASE_URL: ${HOOKLADDER_URL}
    KASERA_API_KEY: ${HOOKLADDER_API_KEY}
    KASERA_WEBHOOK_SECRET: ${HOOKLADDER_SECRET}
    DATABASE: ${HOOKLADDER_TMP}/shop.db
    TEST_ROUTES: "on"
  webhook: /webhook
  new_order: POST /orders
  probe: GET /test/orders/${HOOKLADDER_EXTERNAL_ID}
  invariant: GET /test/books-balance
  break: POST /test/database/down
  repair: POST /test/database/up
scenarios: [scenarios/]
