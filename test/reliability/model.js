// A gateway's deliveries and refunds, written again as plainly as possible. It shares no code with the product.

export const AMOUNT = 150_000;

export class Model {
  payments = [];
  refunds = [];
  now = 0;
  endpoints = [];
  deliveries = [];
  /** Requests that reached a handler. */
  arrivals = [];

  constructor(rules) {
    this.rules = rules;
  }

  add(name, mode, secret) {
    if (this.endpoints.filter((each) => each.mode === mode && !each.removed).length === this.rules.limit) return false;
    this.endpoints.push({ name, mode, secret, enabled: true, answer: 200 });
    return true;
  }

  pay(payment) {
    this.payments.push(payment);
    this.#tell(payment, this.rules.paid);
  }

  /** Gives whether the API answers with a success. `answer` is the processor's. */
  refund(payment, amount, key, answer) {
    const earlier = this.refunds.find(
      (each) => each.key === key && this.now < each.at + (this.rules.keyLife ?? Infinity),
    );
    if (earlier) return earlier.amount === amount;
    const left = AMOUNT - this.refunded(payment);
    if (amount > left || answer === "refused") return false;
    this.refunds.push({
      payment,
      amount,
      key,
      at: this.now,
      status: answer === "unresolved" ? "pending" : "succeeded",
    });
    const type = this.rules.refundEvents.at(amount === left ? -1 : 0);
    if (type) this.#tell(payment, type);
    return answer === "succeeded";
  }

  refunded(payment) {
    const held = this.refunds.filter((each) => each.payment === payment && each.status !== "failed");
    return held.reduce((sum, { amount }) => sum + amount, 0);
  }

  #tell({ order, mode }, type) {
    const endpoints = this.endpoints.filter(
      (each) => each.mode === mode && !each.removed && (each.enabled || !this.rules.dropsWhileDisabled),
    );
    const common = { order, mode, type, rungs: 0 };
    for (const endpoint of endpoints)
      this.deliveries.push({ ...common, endpoint, status: "pending", due: this.now, log: [] });
    if (endpoints.length === 0) this.deliveries.push({ ...common, status: "no_endpoint", log: [] });
  }

  rotate(endpoint, secret) {
    Object.assign(endpoint, { secret, old: endpoint.secret, graceEnd: this.now + this.rules.grace });
  }

  enable(endpoint) {
    if (!endpoint.enabled && this.rules.dropsWhileDisabled) this.#fail(endpoint, this.now);
    endpoint.enabled = true;
  }

  remove(endpoint) {
    endpoint.removed = true;
    this.#fail(endpoint, Infinity);
  }

  #fail(endpoint, dueBy) {
    for (const each of this.deliveries)
      if (each.endpoint === endpoint && each.due <= dueBy) Object.assign(each, { status: "failed", due: undefined });
  }

  resend(delivery) {
    if (!delivery.endpoint?.enabled || delivery.endpoint.removed) return false;
    const isTaken = this.#exchange(delivery, null, this.#fault(delivery.endpoint, false)) === 200;
    if (isTaken && !(this.rules.resendKeepsRetries && delivery.due !== undefined))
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
    const seen = this.#exchange(delivery, ++delivery.rungs, fault);
    const [isDelivered, gaps] = [seen === 200, this.rules.gaps(delivery.mode)];
    const isLast = isDelivered || delivery.rungs > Math.min(gaps.length, this.rules.retriesAfter(seen));
    return Object.assign(delivery, {
      status: isDelivered ? "delivered" : isLast ? "exhausted" : "retrying",
      due: isLast ? undefined : this.now + gaps[delivery.rungs - 1],
    });
  }

  #exchange({ order, type, endpoint, log }, rung, fault) {
    const staged = { refuse: "connection_refused", timeout: "timeout", status: 503 }[fault?.kind];
    const seen = staged ?? (fault?.kind === "lost_ack" ? "timeout" : endpoint.answer);
    const secrets = this.now < endpoint.graceEnd ? [endpoint.secret, endpoint.old] : [endpoint.secret];
    for (let copy = 0; copy < (fault?.kind === "duplicate" ? 2 : 1); copy++) {
      log.push({ at: this.now, rung, seen });
      if (!staged)
        this.arrivals.push(`${endpoint.name} ${type === this.rules.paid ? order : "refund"} ${secrets.toSorted()}`);
    }
    return seen;
  }

  log() {
    return this.deliveries.map(({ order, mode, type, endpoint, status, due, rungs, log }) => {
      const isHeld = due !== undefined && !endpoint.enabled;
      return {
        order,
        mode,
        type,
        endpoint: endpoint?.name ?? null,
        status: isHeld ? "held" : status,
        rungs,
        due: isHeld ? null : (due ?? null),
        log,
      };
    });
  }
}
