gateway: midtrans
app:
  start: node shop.js
  env:
    MIDTRANS_SERVER_KEY: ${HOOKLADDER_SECRET}
    DATABASE: ${HOOKLADDER_TMP}/shop.db
    TEST_ROUTES: "on"
  offline: true
  webhook: /webhook
  new_order: POST /orders
  probe: GET /test/orders/${HOOKLADDER_EXTERNAL_ID}
  invariant: GET /test/books-balance
  break: POST /test/database/down
  repair: POST /test/database/up
