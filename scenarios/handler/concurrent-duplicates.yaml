# "Look it up, then insert it" lets two copies through when they come together. A UNIQUE constraint doesn't.
name: Copies at the same moment have one effect
endpoints:
  shop: {}
steps:
  - fault: { endpoint: shop, event: paid, kind: duplicate, copies: 5, times: 1 }
  - pay: { amount: 150000, as: order }
  - expect: { endpoint: shop, payment: order, event: paid, status: delivered, received: 5, effects: 1 }
