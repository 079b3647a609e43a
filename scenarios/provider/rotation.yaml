# The old secret signs for 24 hours, but the ladder runs for 33. A handler that keeps its old secret
# works for a day, and then refuses a retry of an event from before the rotation.
name: A retry outlives the rotation's grace
gateway: kasera
endpoints:
  shop: {}
  legacy: { receiver: { keep_secret: true } }
steps:
  - fault: { endpoint: legacy, kind: timeout, for: 10h }
  - pay: { as: early }
  - rotate: legacy
  - advance: 23h
  - pay: { as: within }
  - expect: { endpoint: legacy, payment: within, status: delivered, signatures: 2 }
  - expect: { endpoint: shop, payment: within, status: delivered, signatures: 1 }
  - drain
  - expect: { endpoint: legacy, payment: early, status: exhausted, signatures: 1, answer: 401, effects: 0 }
  - receiver: { endpoint: legacy, secret: current }
  - pay: { as: late }
  - expect: { endpoint: legacy, payment: late, status: delivered, signatures: 1, effects: 1 }
