# yaml-language-server: $schema=../../profile.schema.json
# DOKU's notifications outside SNAP. Published by DOKU: the signature and its headers.
# Ours: the body, which is a guess cut down to the fields that decide, and the ladder. Not compared with the live service.
name: DOKU
signature:
  algorithm: hmac-sha256
  encoding: base64
  content: |-
    Client-Id:{header:Client-Id}
    Request-Id:{header:Request-Id}
    Request-Timestamp:{header:Request-Timestamp}
    Request-Target:{path}
    Digest:{body_sha256_base64}
  header: Signature
  value: "HMACSHA256={signature}"
  timestamp_format: iso
  tolerance: none # we know of no rule on how old a request may be
headers:
  Client-Id: BRN-0001 # put yours here
  Request-Id: "{id}"
  Request-Timestamp: "{timestamp}"
events:
  paid:
    body:
      order: { invoice_number: "{external_id}", amount: "{amount}" }
      transaction: { status: SUCCESS, date: "{timestamp}", original_request_id: "{payment_id}" }
  failed:
    body:
      order: { invoice_number: "{external_id}", amount: "{amount}" }
      transaction: { status: FAILED, date: "{timestamp}", original_request_id: "{payment_id}" }
