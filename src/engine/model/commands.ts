import { isDeepStrictEqual } from "node:util";
import type { Command } from "../../gateways/model/command.ts";
import { conflict } from "../../shared/errors.ts";
import type { Idempotency } from "../../shared/objects.ts";
import type { Context } from "../context.ts";
import type { Writer } from "./writer.ts";

/** Runs the gateway's commands. Each is one transaction, so of two at once the second sees what the first wrote. */
export class Commands {
  constructor(
    private readonly context: Context,
    private readonly writer: Writer,
  ) {}

  run<Answer>(command: Command<Answer>): Promise<Answer> {
    return this.context.commits.submit(() => this.apply(command));
  }

  /** With a key that is known, it gives the first answer instead. An answer is stored as JSON. */
  runOnce<Answer>(command: Command<Answer>, idempotency?: Idempotency): Promise<{ answer: Answer; isNew: boolean }> {
    return this.context.commits.submit(() => {
      const earlier = idempotency && this.earlier<Answer>(idempotency);
      return earlier ? { ...earlier, isNew: false } : { answer: this.apply(command, idempotency), isNew: true };
    });
  }

  /** It refuses a known key with another request. */
  earlier<Answer>(idempotency: Idempotency): { answer: Answer } | undefined {
    const earlier = this.context.store.idempotency.find(idempotency, this.context.clock.now());
    if (earlier && !isDeepStrictEqual(earlier.request, idempotency.request ?? null))
      throw conflict("idempotency_conflict", "This Idempotency-Key was used with another body.");
    return earlier && { answer: earlier.answer as Answer };
  }

  /** Inside the caller's transaction. */
  apply<Answer>(command: Command<Answer>, idempotency?: Idempotency): Answer {
    const { store, state, clock } = this.context;
    const now = clock.now();
    const { writes, answer } = command(state, now);
    const paymentId = this.writer.write(writes, now);
    if (idempotency) store.idempotency.insert(idempotency, answer, paymentId, now);
    return answer;
  }
}
