gateway: stripe
app:
  start: python3 shop.py
  env:
    STRIPE_SECRET_KEY: ${HOOKLADDER_API_KEY}
    STRIPE_WEBHOOK_SECRET: ${HOOKLADDER_SECRET}
    DATABASE: ${HOOKLADDER_DATABASE}
  offline: true
  webhook: /webhook
  database: ${HOOKLADDER_TMP}/shop.db
  new_order:
    - submit: /login
      form: { email: "${HOOKLADDER_EMAIL}", password: correct horse }
      button: Create an account
    # The login has led to the shop's front page.
    - submit: .
      form: { quantity: 2 }
