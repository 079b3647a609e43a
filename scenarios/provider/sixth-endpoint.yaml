# A mode has room for five endpoints, and a disabled one still takes a place. The other mode has its own five.
name: The sixth endpoint is refused
gateway: kasera
endpoints:
  ledger: {}
  warehouse: {}
  analytics: {}
  mailer: {}
  archive: { enabled: false }
steps:
  - add: sixth
    refused: endpoint_limit
  - add: { name: production, mode: live }
  - remove: archive
  - add: sixth
  - pay
  - expect: { count: 5, status: delivered }
