# An event that finds no endpoint is logged and never sent. Adding one later doesn't bring it back.
name: An event with no endpoint goes nowhere
gateway: kasera
steps:
  - pay: { as: unheard }
  - add: ledger
  - advance: 34h
  - expect: { payment: unheard, count: 1, status: no_endpoint }
  - expect: { endpoint: ledger, count: 0 }
