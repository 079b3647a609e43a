# yaml-language-server: $schema=../../profile.schema.json
# Reported by integrators: the form, the signature, and resultCode 00 for paid, which the signature doesn't cover.
# They also report a newer scheme: hmac-sha256 of the same three fields, without {secret}. Which one is live is unconfirmed.
# Ours: the other fields, the failed event and the ladder. Not compared with the live service.
name: Duitku
body_format: form
signature:
  algorithm: md5
  content: "{field:merchantCode}{field:amount}{field:merchantOrderId}{secret}"
  field: signature
events:
  paid:
    body:
      merchantCode: D0001 # put yours here
      amount: "{amount}"
      merchantOrderId: "{external_id}"
      paymentCode: BC
      resultCode: "00"
      reference: "{payment_id}"
  failed:
    body:
      merchantCode: D0001 # put yours here
      amount: "{amount}"
      merchantOrderId: "{external_id}"
      paymentCode: BC
      resultCode: "01"
      reference: "{payment_id}"
