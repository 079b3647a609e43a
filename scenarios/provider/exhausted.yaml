# After the seventh attempt nothing more ever comes, even once the endpoint is healthy.
# The only way back is to reconcile against the provider's list of transactions.
name: An outage longer than the ladder loses the event
gateway: kasera
endpoints:
  ledger: {}
steps:
  - fault: { endpoint: ledger, kind: status, status: 503, for: 2 days }
  - pay: { amount: 150000 }
  - advance: 34h
  - expect: { endpoint: ledger, status: exhausted, attempts: 7 }
  - advance: 30 days
  - expect: { endpoint: ledger, status: exhausted, attempts: 7, received: 0, effects: 0 }
