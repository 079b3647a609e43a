# Disable an endpoint before planned work. Its events wait without spending attempts, however long it takes.
name: A disabled endpoint spends no attempt in three days
gateway: kasera
endpoints:
  ledger: {}
steps:
  - disable: ledger
  - pay: { amount: 150000 }
  - advance: 3 days
  - expect: { endpoint: ledger, status: held, attempts: 0 }
  - enable: ledger
  - expect: { endpoint: ledger, status: delivered, attempts: 1, delivered_after: 3 days, effects: 1 }
