# One endpoint that passes events on has one answer for two systems. If it acknowledges first, the provider
# is done, and an event that the second system missed is gone.
name: Forwarding after acknowledging loses the event for the second system
gateway: kasera
endpoints:
  relay: { receiver: { forward: acknowledge_first } }
steps:
  - pay: { as: healthy }
  - expect: { payment: healthy, effects: 1, forwarded: 1 }
  - receiver: { endpoint: relay, second_system: down }
  - pay: { as: missed }
  - advance: 30m
  - receiver: { endpoint: relay, second_system: up }
  - advance: 34h
  - expect: { payment: missed, status: delivered, attempts: 1, effects: 1, forwarded: 0 }
