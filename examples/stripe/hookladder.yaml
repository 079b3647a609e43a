gateway: stripe
app:
  start: node shop.js
  env:
    STRIPE_SECRET_KEY: ${HOOKLADDER_API_KEY}
    STRIPE_WEBHOOK_SECRET: ${HOOKLADDER_SECRET}
    DATABASE: ${HOOKLADDER_DATABASE}
  offline: true
  webhook: /webhook
  database: ${HOOKLADDER_TMP}/shop.db
  new_order: POST /orders
