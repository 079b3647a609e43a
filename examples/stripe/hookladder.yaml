gateway: stripe
app:
  start: node shop.js
  env:
    STRIPE_SECRET_KEY: ${HOOKLADDER_API_KEY}
    STRIPE_WEBHOOK_SECRET: ${HOOKLADDER_SECRET}
    DATABASE: ${HOOKLADDER_TMP}/shop.db
    TEST_ROUTES: "on"
  offline: true
  webhook: /webhook
  new_order: POST /orders
  probe: GET /test/orders/${HOOKLADDER_EXTERNAL_ID}
  invariant: GET /test/books-balance
  break: POST /test/database/down
  repair: POST /test/database/up
