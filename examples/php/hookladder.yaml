gateway: midtrans
app:
  setup: php migrate.php
  start: PHP_CLI_SERVER_WORKERS=4 php -S 127.0.0.1:$PORT public/index.php
  env:
    MIDTRANS_SERVER_KEY: ${HOOKLADDER_SECRET}
    DATABASE: ${HOOKLADDER_DATABASE}
  offline: true
  webhook: /notification
  database: ${HOOKLADDER_TMP}/shop.db
  new_order:
    - submit: /login
      form: { email: "${HOOKLADDER_EMAIL}", password: correct horse }
      button: Create an account
    - submit: /
      form: { quantity: 2 }
      button: Buy
