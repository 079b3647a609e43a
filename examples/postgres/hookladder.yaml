gateway: stripe
app:
  setup: node migrate.js
  start: node shop.js
  env:
    STRIPE_SECRET_KEY: ${HOOKLADDER_API_KEY}
    STRIPE_WEBHOOK_SECRET: ${HOOKLADDER_SECRET}
    DATABASE_URL: ${HOOKLADDER_DATABASE}
  webhook: /webhook
  database: ${DATABASE_URL:-postgres://localhost/shop_test}
  services: [api.resend.com]
  offline: true
  new_order:
    - { request: POST /orders, json: { email: "${HOOKLADDER_EMAIL}" } }
