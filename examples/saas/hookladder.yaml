gateway: stripe
gateway_options:
  prices:
    price_team: { amount: 2000, interval: month }
    price_firm: { amount: 9000, interval: month }
app:
  start: node server.js
  env:
    STRIPE_SECRET_KEY: ${HOOKLADDER_API_KEY}
    STRIPE_WEBHOOK_SECRET: ${HOOKLADDER_SECRET}
    DATABASE: ${HOOKLADDER_DATABASE}
  offline: true
  webhook: /webhook
  database: ${HOOKLADDER_TMP}/service.db
  new_subscriber:
    - { request: POST /join, json: { email: "${HOOKLADDER_EMAIL}" } }
  subscribe: POST /upgrade
  access: GET /me
