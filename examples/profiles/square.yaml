# yaml-language-server: $schema=../../profile.schema.json
# Published by Square: the signature, which covers the URL that you registered and the body.
# Ours: the bodies, which are a guess cut down to the fields that decide, and the ladder. Not compared with the live service.
name: Square
currency: USD # amounts are in cents
signature:
  algorithm: hmac-sha256
  encoding: base64
  content: "{url}{body}"
  header: x-square-hmacsha256-signature
  # If your handler verifies with its public URL, name it:
  # url: https://shop.example/webhooks/square
events:
  paid:
    body:
      type: payment.updated
      event_id: "{id}"
      created_at: "{time}"
      data:
        type: payment
        id: "{payment_id}"
        object:
          payment:
            id: "{payment_id}"
            reference_id: "{external_id}"
            amount_money: { amount: "{amount}", currency: "{currency}" }
            status: COMPLETED
  failed:
    body:
      type: payment.updated
      event_id: "{id}"
      created_at: "{time}"
      data:
        type: payment
        id: "{payment_id}"
        object:
          payment:
            id: "{payment_id}"
            reference_id: "{external_id}"
            amount_money: { amount: "{amount}", currency: "{currency}" }
            status: FAILED
