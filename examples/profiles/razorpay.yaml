# yaml-language-server: $schema=../../profile.schema.json
# Reported by integrators: the signature, and the event's id in a header that isn't signed.
# Ours: the bodies, which are a guess cut down to the fields that decide, and the ladder. Not compared with the live service.
name: Razorpay
currency: INR # amounts are in paise
signature:
  algorithm: hmac-sha256
  header: X-Razorpay-Signature
headers:
  X-Razorpay-Event-Id: "{id}"
events:
  paid:
    body:
      entity: event
      event: payment.captured
      contains: [payment]
      payload:
        payment:
          entity:
            id: "{payment_id}"
            amount: "{amount}"
            currency: "{currency}"
            status: captured
            order_id: "{external_id}"
      created_at: "{timestamp}"
  failed:
    body:
      entity: event
      event: payment.failed
      contains: [payment]
      payload:
        payment:
          entity:
            id: "{payment_id}"
            amount: "{amount}"
            currency: "{currency}"
            status: failed
            order_id: "{external_id}"
      created_at: "{timestamp}"
