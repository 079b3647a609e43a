# The same half-hour outage as in the forwarding scenarios, with an endpoint for each system:
# nothing is lost, and nothing comes twice.
name: Two endpoints neither lose nor duplicate
gateway: kasera
endpoints:
  shop: {}
  ledger: {}
steps:
  - fault: { endpoint: ledger, kind: status, for: 30m }
  - pay
  - drain
  - expect: { endpoint: ledger, attempts: 4 }
  - expect: { count: 2, status: delivered, received: 1, effects: 1 }
