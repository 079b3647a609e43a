gateway: midtrans
app:
  start: node shop.js
  env:
    MIDTRANS_SERVER_KEY: ${HOOKLADDER_SECRET}
    DATABASE: ${HOOKLADDER_DATABASE}
  offline: true
  webhook: /webhook
  database: ${HOOKLADDER_TMP}/shop.db
  new_order: POST /orders
