# Add an endpoint without a URL to get its secret, deploy the handler with that, and then give the URL.
# The secret stays the same. Payments from before the URL are not sent.
name: An endpoint is added for its secret and given its URL later
gateway: kasera
endpoints:
  ledger: { url: later }
steps:
  - pay: { as: before }
  - give_url: ledger
  - pay: { as: after }
  - expect: { payment: before, status: no_endpoint }
  - expect: { endpoint: ledger, count: 1, status: delivered, signatures: 1, effects: 1 }
