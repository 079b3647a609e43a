# yaml-language-server: $schema=../../profile.schema.json
# Reported by integrators: the signature.
# Ours: the body, which is a guess cut down to the fields that decide, and the ladder. Not compared with the live service.
name: Paystack
currency: NGN # amounts are in kobo
signature:
  algorithm: hmac-sha512 # under the API's secret key
  header: x-paystack-signature
events:
  paid:
    body:
      event: charge.success
      data:
        status: success
        reference: "{external_id}"
        amount: "{amount}"
        currency: "{currency}"
        paid_at: "{time}"
