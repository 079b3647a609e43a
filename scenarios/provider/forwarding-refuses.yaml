# If a forwarding endpoint fails whenever the second system does, every retry is a duplicate for the first.
# Here it gets the event four times, and only its duplicate guard keeps that to one effect.
name: Failing with the forward duplicates the event for the first system
gateway: kasera
endpoints:
  relay: { receiver: { forward: fail_with_it } }
steps:
  - receiver: { endpoint: relay, second_system: down }
  - pay
  - advance: 30m
  - expect: { status: retrying, answer: 502, effects: 1, forwarded: 0 }
  - receiver: { endpoint: relay, second_system: up }
  - drain
  - expect: { status: delivered, received: 4, effects: 1, forwarded: 1 }
