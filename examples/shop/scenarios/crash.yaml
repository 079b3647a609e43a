name: A crash in mid-request ships once
steps:
  - fault: { kind: crash, when: sent, after: 2ms }
  - pay: { as: order }
  - start
  - drain
  - expect: { payment: order, status: delivered, effects: 1, state: paid }
  - reconcile
