gateway: xendit
app:
  start: node shop.js
  env:
    XENDIT_SECRET_KEY: ${HOOKLADDER_API_KEY}
    XENDIT_CALLBACK_TOKEN: ${HOOKLADDER_SECRET}
    DATABASE: ${HOOKLADDER_DATABASE}
  offline: true
  webhook: /webhook
  database: ${HOOKLADDER_TMP}/shop.db
  new_order: POST /orders
