gateway: midtrans
app:
  setup: php migrate.php
  start: PHP_CLI_SERVER_WORKERS=4 php -S 127.0.0.1:$PORT public/index.php
  env:
    MIDTRANS_SERVER_KEY: ${HOOKLADDER_SECRET}
    DATABASE: ${HOOKLADDER_TMP}/shop.db
  offline: true
  webhook: /notification
  new_order:
    - submit: /login
      form: { email: "${HOOKLADDER_EMAIL}", password: correct horse }
      button: Create an account
    - submit: /
      form: { quantity: 2 }
      button: Buy
  # The buyer's own page, which takes the cookie from their login.
  probe:
    - request: GET /orders/${HOOKLADDER_EXTERNAL_ID}
      save: { effects: parcels.length, state: status }
