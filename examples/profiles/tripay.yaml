# yaml-language-server: $schema=../../profile.schema.json
# Reported by integrators: the signature, both headers, the fields, the refusal in a 200, and three retries two minutes apart.
# Ours: the payment method, the zero fees and the ids. Not compared with the live service.
name: Tripay
signature:
  algorithm: hmac-sha256 # under the private key
  header: X-Callback-Signature
headers:
  X-Callback-Event: payment_status
refusal: { field: success, value: false }
ladder: [2m, 2m, 2m]
ids: { payment: DEV-T }
events:
  paid:
    body:
      reference: "{payment_id}"
      merchant_ref: "{external_id}"
      payment_method: BCA Virtual Account
      payment_method_code: BCAVA
      total_amount: "{amount}"
      fee_merchant: 0
      fee_customer: 0
      total_fee: 0
      amount_received: "{amount}"
      is_closed_payment: 1
      status: PAID
      paid_at: "{timestamp}"
      note: null
  expired:
    body:
      reference: "{payment_id}"
      merchant_ref: "{external_id}"
      payment_method: BCA Virtual Account
      payment_method_code: BCAVA
      total_amount: "{amount}"
      fee_merchant: 0
      fee_customer: 0
      total_fee: 0
      amount_received: "{amount}"
      is_closed_payment: 1
      status: EXPIRED
      paid_at: null
      note: null
  failed:
    body:
      reference: "{payment_id}"
      merchant_ref: "{external_id}"
      payment_method: BCA Virtual Account
      payment_method_code: BCAVA
      total_amount: "{amount}"
      fee_merchant: 0
      fee_customer: 0
      total_fee: 0
      amount_received: "{amount}"
      is_closed_payment: 1
      status: FAILED
      paid_at: null
      note: null
