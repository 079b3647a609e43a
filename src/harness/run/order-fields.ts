// What an application calls its orders, which the gateway may know by another name, or by none.

import type { Gateway } from "../../gateways/gateway.ts";
import type { StoredPayment } from "../../shared/payment.ts";

/** Learns which of a payment's fields names its order: the first whose value is never the same twice. */
export class OrderFields {
  readonly #repeating = new Set<string>();
  #last: Record<string, string> | undefined;

  constructor(private readonly gateway: () => Gateway) {}

  /** Undefined where the gateway has one field for the order, which is the payment's `externalId`. */
  of(payment: StoredPayment): { own?: string; others: Record<string, string> } | undefined {
    return this.gateway().testing.orderFields?.(payment);
  }

  /** Whether it takes a second payment to tell which field to go by. */
  isInDoubt(payment: StoredPayment): boolean {
    const fields = this.of(payment);
    return !this.#last && fields !== undefined && fields.own === undefined && Object.keys(fields.others).length > 0;
  }

  learn(payments: StoredPayment[]): void {
    for (const fields of payments.map((payment) => this.#all(payment))) {
      for (const [name, value] of Object.entries(fields)) if (this.#last?.[name] === value) this.#repeating.add(name);
      this.#last = fields;
    }
  }

  valueIn(payment: StoredPayment): string | undefined {
    return Object.entries(this.#all(payment)).find(([name]) => !this.#repeating.has(name))?.[1];
  }

  #all(payment: StoredPayment): Record<string, string> {
    const { own, others } = this.of(payment) ?? {};
    return { ...(own !== undefined && { own }), ...others };
  }
}
