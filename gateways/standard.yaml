# yaml-language-server: $schema=../profile.schema.json
# The headers, the signature and the envelope follow the Standard Webhooks specification, and the ladder is its example.
# It defines no payment events, so their types and data are ours.
name: standard
title: Standard Webhooks
description: Standard Webhooks, under its own header names and Svix's
signature:
  algorithm: hmac-sha256
  content: "{id}.{timestamp}.{body}"
  encoding: base64
  key: base64
  key_prefix: whsec_
  header: [webhook-signature, svix-signature]
  value: "v1,{signature}"
  separator: " "
headers:
  webhook-id: "{id}"
  webhook-timestamp: "{timestamp}"
  svix-id: "{id}"
  svix-timestamp: "{timestamp}"
ids: { event: msg_ }
ladder: [5s, 5m, 30m, 2h, 5h, 10h, 14h, 20h, 24h]
deadline: 15s
events:
  paid:
    body:
      type: payment.paid
      timestamp: "{time}"
      data: &payment
        payment_id: "{payment_id}"
        external_id: "{external_id}"
        amount: "{amount}"
        currency: "{currency}"
  expired:
    body: { type: payment.expired, timestamp: "{time}", data: *payment }
  failed:
    body: { type: payment.failed, timestamp: "{time}", data: *payment }
