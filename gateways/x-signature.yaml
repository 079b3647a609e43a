# yaml-language-server: $schema=../profile.schema.json
# The scheme that tutorials teach. No real gateway stands behind it, so all of this is ours.
name: x-signature
description: The tutorials' scheme, an HMAC-SHA256 of the body in X-Signature
signature:
  algorithm: hmac-sha256
  header: X-Signature
events:
  paid:
    body:
      event: payment.completed
      event_id: "{id}"
      transaction_id: "{external_id}"
      amount: "{amount}"
      status: paid
  expired:
    body:
      event: payment.expired
      event_id: "{id}"
      transaction_id: "{external_id}"
      amount: "{amount}"
      status: expired
  failed:
    body:
      event: payment.failed
      event_id: "{id}"
      transaction_id: "{external_id}"
      amount: "{amount}"
      status: failed
