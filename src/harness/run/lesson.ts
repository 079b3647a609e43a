// Pays a few orders, sends events that should buy nothing, and looks at the application's data in between.

import { unpaidOutcomesOf } from "../../gateways/gateway.ts";
import type { SimulatorInternals } from "../../internals.ts";
import type { AppDependencies } from "../app/environment.ts";
import type { Handler } from "../app/handlers.ts";
import type { Snapshot } from "../database/rows.ts";
import type { Faults } from "../faults/faults.ts";
import { isConstant } from "../observe/learned/cells.ts";
import type { Identity } from "../observe/learned/identity.ts";
import type { Bystander, Lesson, PaidOrder, Round } from "../observe/learned/lesson.ts";
import { tablesChanged, type WorkWatcher } from "../observe/learned/work.ts";
import { DEFAULT_EFFECT_MS } from "../observe/patience.ts";
import { type HeldEvent, type OpenOrder, type Orders, unknownEventFor } from "./orders.ts";
import type { EventSender } from "./sender.ts";

export interface LessonDependencies extends AppDependencies {
  internals: SimulatorInternals;
  orders: Orders;
  sender: EventSender;
  faults: Faults;
}

export interface LessonPlan {
  handler: Handler;
  work: WorkWatcher;
  identify(order: OpenOrder): Identity;
  /** How long nothing has to change for the work on a round to count as done. */
  quietMs: number;
  /** Whether a payment's other events are sent with it. */
  isWhole: boolean;
}

/** Three examples, one that is told other news, one that is paid too little, and two that end rounds. */
const ORDERS = 7;
const EXAMPLES = 3;
/** Where prices differ, a few orders could fit a rule by chance. */
const MORE_EXAMPLES = 6;

class Teacher {
  readonly examples: PaidOrder[] = [];
  readonly bystanders: Bystander[] = [];
  readonly identities = new Map<OpenOrder, Identity>();
  /** The tables that the first round changed, which every later one waits for. */
  #usual: string[] | undefined;

  constructor(
    private readonly dependencies: LessonDependencies,
    private readonly plan: LessonPlan,
  ) {}

  async open(count: number, isForeign = false): Promise<OpenOrder[]> {
    const orders = await this.dependencies.orders.open(count, this.plan.handler, isForeign);
    for (const order of orders) this.identities.set(order, this.plan.identify(order));
    return orders;
  }

  async tell(order: OpenOrder, got: Bystander["got"], events: HeldEvent[]): Promise<void> {
    this.bystanders.push({ ...(this.identities.get(order) as Identity), got });
    for (const event of events) await this.#send(event, false);
  }

  /** A genuine payment ends each round, and shows when the application has got through whatever came before it. */
  async endRound(before: Snapshot, order: OpenOrder, isExample = false): Promise<Round> {
    const { work, quietMs, isWhole } = this.plan;
    const event = await order.settle();
    if (isExample) this.examples.push({ ...(this.identities.get(order) as Identity), eventId: event.id });
    await this.#send(event, isWhole);
    const limitMs = this.dependencies.settings.app.effect_timeout ?? DEFAULT_EFFECT_MS;
    const changed = this.#usual ? undefined : await work.firstChange(before, limitMs);
    const after = await work.finish(before, this.#usual ?? [], quietMs, changed);
    this.#usual ??= tablesChanged(before, after);
    return { prices: [order.amount], after };
  }

  /** An event that brings the application down is for a check to report. */
  async #send(event: HeldEvent, isWhole: boolean): Promise<void> {
    const [{ sender, faults }, { handler }] = [this.dependencies, this.plan];
    const label = `${event.type}, to learn what it changes`;
    const { answer } = await (isWhole
      ? sender.sendWhole(handler, event, label)
      : sender.send(handler, event, { label }));
    await faults.supervisor.revive(undefined, answer.error !== null);
  }
}

export async function giveLesson(dependencies: LessonDependencies, plan: LessonPlan): Promise<Lesson> {
  const [{ internals, settings }, { handler, work, quietMs }] = [dependencies, plan];
  const gateway = handler.gateway ?? internals.gateway();
  const outcomes = unpaidOutcomesOf(gateway);
  const teacher = new Teacher(dependencies, plan);
  const start = await work.look();
  const fresh = await teacher.open(ORDERS + outcomes.length);
  const more = isConstant(fresh.map(({ amount }) => amount)) ? 0 : MORE_EXAMPLES;
  if (more > 0) fresh.push(...(await teacher.open(more)));
  const [stranger] = settings.app.new_order ? await teacher.open(1, true) : [];
  const made = await work.finish(start, [], quietMs);
  // They are paid in another order than they were made in, so that a parcel's id is not its order's by chance.
  const next = () => fresh.pop() as OpenOrder;

  // One after the other, since a race is for a check to find.
  const plain: Round[] = [];
  while (plain.length < EXAMPLES + more) plain.push(await teacher.endRound(plain.at(-1)?.after ?? made, next(), true));
  const [one, ...others] = plain as [Round, ...Round[]];
  const two = { prices: others.flatMap(({ prices }) => prices), after: (others.at(-1) as Round).after };

  const mentioned = next();
  await teacher.tell(mentioned, "news", [
    ...internals.holding.make(mentioned.payment_id, gateway.testing.otherEvents ?? (() => [])),
    ...(gateway.shape.typePath ? [unknownEventFor(gateway, mentioned)] : []),
  ]);
  for (const outcome of outcomes) {
    const order = next();
    await teacher.tell(order, "unpaid end", [await order.settle(outcome)]);
  }
  const short = next();
  if (stranger && short.amount > 1)
    await teacher.tell(short, "too little", [
      await short.settle("succeeded", { amount: Math.floor(short.amount / 2) }),
    ]);
  const harmless = await teacher.endRound(two.after, next());

  if (stranger) await teacher.tell(stranger, "foreign", [await stranger.settle()]);
  const foreign = await teacher.endRound(harmless.after, next());

  const { examples, bystanders, identities } = teacher;
  const rounds = { one, two, harmless, foreign };
  return { start, made, paid: foreign.after, examples, bystanders, orders: [...identities.values()], plain, rounds };
}
