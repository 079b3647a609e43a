// The provider's rules, written again from the contract as plainly as possible. It shares no code with the product.
const MINUTE = 60_000;
const GAPS = [1, 5, 30, 150, 360, 1440].map((minutes) => minutes * MINUTE);
const GRACE = 1440 * MINUTE;

export class Model {
  now = 0;
  endpoints = [];
  deliveries = [];
  /** Requests that reached a handler. */
  arrivals = [];

  add(name, mode) {
    if (this.endpoints.filter((each) => each.mode === mode && !each.removed).length === 5) return false;
    this.endpoints.push({ name, mode, secret: `${name}-secret`, enabled: true, answer: 200 });
    return true;
  }

  pay(order, mode) {
    const endpoints = this.endpoints.filter((each) => each.mode === mode && !each.removed);
    for (const endpoint of endpoints)
      this.deliveries.push({ order, mode, endpoint, status: "pending", due: this.now, rungs: 0, log: [] });
    if (endpoints.length === 0) this.deliveries.push({ order, mode, status: "no_endpoint", rungs: 0, log: [] });
  }

  rotate(endpoint, secret) {
    Object.assign(endpoint, { secret, old: endpoint.secret, graceEnd: this.now + GRACE });
  }

  remove(endpoint) {
    endpoint.removed = true;
    for (const each of this.deliveries)
      if (each.endpoint === endpoint && each.due !== undefined)
        Object.assign(each, { status: "failed", due: undefined });
  }

  resend(delivery) {
    if (!delivery.endpoint?.enabled || delivery.endpoint.removed) return false;
    if (this.#exchange(delivery, null, this.#fault(delivery.endpoint, false)))
      Object.assign(delivery, { status: "delivered", due: undefined });
    return true;
  }

  advance(ms) {
    const target = this.now + ms;
    for (;;) {
      const open = this.deliveries.filter(({ due, endpoint }) => due !== undefined && endpoint.enabled);
      const next = Math.max(this.now, Math.min(...open.map(({ due }) => due)));
      if (next > target) break;
      this.now = next;
      for (const delivery of open) if (delivery.due <= this.now) this.#climb(delivery);
    }
    this.now = target;
  }

  #fault({ fault }, mayDelay) {
    if (!fault || fault.times === 0 || this.now >= fault.end || (fault.kind === "delay" && !mayDelay)) return undefined;
    fault.times--;
    return fault;
  }

  #climb(delivery) {
    const fault = this.#fault(delivery.endpoint, !delivery.wasDelayed);
    if (fault?.kind === "delay") return Object.assign(delivery, { wasDelayed: true, due: this.now + fault.by });
    const isDelivered = this.#exchange(delivery, ++delivery.rungs, fault);
    const isLast = isDelivered || delivery.rungs === 7;
    return Object.assign(delivery, {
      status: isDelivered ? "delivered" : isLast ? "exhausted" : "retrying",
      due: isLast ? undefined : this.now + GAPS[delivery.rungs - 1],
    });
  }

  #exchange({ order, mode, endpoint, log }, rung, fault) {
    const staged = { refuse: "connection_refused", timeout: "timeout", status: 503 }[fault?.kind];
    const seen = staged ?? (fault?.kind === "lost_ack" ? "timeout" : endpoint.answer);
    const secrets = this.now < endpoint.graceEnd ? [endpoint.secret, endpoint.old] : [endpoint.secret];
    for (let copy = 0; copy < (fault?.kind === "duplicate" ? 2 : 1); copy++) {
      log.push({ at: this.now, rung, seen });
      if (!staged) this.arrivals.push(`${endpoint.name} ${order} ${mode} ${secrets}`);
    }
    return seen === 200;
  }

  log() {
    return this.deliveries.map(({ order, mode, endpoint, status, due, rungs, log }) => {
      const isHeld = due !== undefined && !endpoint.enabled;
      return {
        order,
        mode,
        endpoint: endpoint?.name ?? null,
        status: isHeld ? "held" : status,
        rungs,
        due: isHeld ? null : (due ?? null),
        log,
      };
    });
  }
}
