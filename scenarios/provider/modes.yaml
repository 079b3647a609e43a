# Live and test are separate lists of endpoints, with separate secrets. An event reaches only its own mode.
name: Live and test are kept apart
gateway: kasera
endpoints:
  staging: { mode: test }
  production: { mode: live }
steps:
  - pay: { mode: test, as: rehearsal }
  - pay: { mode: live, as: sale }
  - expect: { endpoint: staging, payment: rehearsal, status: delivered }
  - expect: { endpoint: production, payment: sale, status: delivered }
  - expect: { endpoint: production, payment: rehearsal, count: 0 }
  - expect: { endpoint: staging, payment: sale, count: 0 }
