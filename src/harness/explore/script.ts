// Writes moves as the steps of a scenario file, each with its words for the narrative of a failure.

import { type Gateway, gatewayFor, unpaidRules } from "../../gateways/gateway.ts";
import { SECOND_MS } from "../../shared/time.ts";
import type { Outcome } from "../../shared/vocabulary.ts";
import { APP_ENDPOINT } from "../app/handlers.ts";
import type { ScenarioInput } from "../scenario/schema.ts";
import { isSendMove, type Move, type RequestFault, type SendMove } from "./moves.ts";

export interface Line {
  step: string | Record<string, unknown>;
  /** `order` is the name of the one that the words are about. */
  words?: string;
  order?: string;
}

export interface Script {
  /** Those that made sense, as they are played. */
  moves: Move[];
  lines: Line[];
}

export interface Setting {
  gateway: Gateway;
  /** Then the application has to be up to be repaired. Otherwise it may need the repair to start. */
  repairsByRequest: boolean;
}

interface Told {
  payment: string;
  outcome: Outcome;
  type: string | undefined;
  /** Whether its event has certainly arrived, and won't come again. */
  isBehindUs: boolean;
  method: string | undefined;
}

const ENDED = { succeeded: "paid", expired: "expired", failed: "failed" };
export const PAID_LATE = "paid late";
export const NEWS = { succeeded: "payment", expired: "expiry", failed: "failure" };

const NAMES = [..."abcdefghijklmnopqrstuvwxyz"];
const nameOf = (index: number) => NAMES[index] ?? `order${index}-`;
export const orderIndexOf = (name: string) => NAMES.indexOf(name);

function faultOf(fault: RequestFault, event: string | undefined): { step: Line["step"]; words: string } {
  const once = { endpoint: APP_ENDPOINT, ...(event && { event }), ...fault, times: 1 };
  switch (fault.kind) {
    case "duplicate":
      return { step: { fault: once }, words: ` (${fault.copies} copies at once)` };
    case "lost_ack":
      return { step: { fault: once }, words: ", the answer lost" };
    case "refuse":
      return { step: { fault: once }, words: " (the event didn't get through)" };
    case "delay":
      return { step: { fault: once }, words: " (the event delayed)" };
    case "api": {
      const { status } = fault;
      const words = ` (the gateway's API ${status ? `answering ${status}` : "unreachable"})`;
      return {
        step: { api_fault: { ...(status ? { kind: "status", status } : { kind: "refuse" }), times: 1 } },
        words,
      };
    }
    case "crash": {
      const { kind, when, afterMs } = fault;
      const words = `, killed ${afterMs} ms ${when === "sent" ? "into the request" : "after the answer"}`;
      return { step: { fault: { kind, when, after: `${afterMs}ms` } }, words };
    }
  }
}

class Writer {
  readonly script: Script = { moves: [], lines: [] };
  readonly #orders = new Map<number, { name: string; told: Told[] }>();
  readonly #refunded = new Set<number>();
  #isDown = false;
  #isBroken = false;

  constructor(private readonly setting: Setting) {}

  add(given: Move): void {
    const move = isSendMove(given) ? this.#fitted(given) : given;
    const lines = isSendMove(move) ? this.#send(move) : this.#act(move);
    if (lines.length === 0) return;
    this.#keepHurryIfOverlapping(move);
    this.script.moves.push(move);
    this.script.lines.push(...lines);
  }

  /** Without what couldn't happen to it just now. */
  #fitted({ fault, isHurried, method, hitsFirst, ...move }: SendMove): SendMove {
    const isManual = move.do === "resend" || move.do === "reissue";
    const fits = !this.#isDown && !(isManual && (fault?.kind === "delay" || fault?.kind === "refuse"));
    return {
      ...move,
      ...(method && !isManual && move.outcome === "succeeded" && { method }),
      ...(fits && fault && { fault, hitsFirst: hitsFirst && !isManual }),
      ...(isHurried && !this.#isDown && { isHurried }),
    };
  }

  /** The move before this one stays hurried only if this one can overlap it. */
  #keepHurryIfOverlapping(next: Move): void {
    const [last, line] = [this.script.moves.at(-1), this.script.lines.at(-1)];
    if (!isSendMove(last) || !last.isHurried || !line) return;
    // A gateway doesn't end one order twice in the same instant.
    const endsTwice = [last, next].every(
      (move) => (move.do === "end" || move.do === "again") && move.order === last.order,
    );
    const overlaps = isSendMove(next) ? !next.fault && !endsTwice : ["kill", "restart", "break"].includes(next.do);
    if (overlaps)
      Object.assign(line, { step: { ...Object(line.step), wait: false }, words: `${line.words} and meanwhile` });
    else last.isHurried = false;
  }

  #newOrder(number: number) {
    const order = { name: nameOf(this.#orders.size), told: [] };
    this.#orders.set(number, order);
    return order;
  }

  #send(move: SendMove): Line[] {
    const line = move.do === "end" || move.do === "again" ? this.#end(move) : this.#resend(move);
    if (!line || !move.fault) return line ? [line] : [];
    const isAimed =
      this.setting.gateway.testing.hasSeveralEvents && !move.hitsFirst && (move.do === "end" || move.do === "again");
    const { step, words } = faultOf(move.fault, isAimed ? this.#typeOf(move) : undefined);
    this.#isDown = move.fault.kind === "crash";
    return [{ step }, { ...line, words: line.words + words }];
  }

  #typeOf({ outcome, method }: SendMove): string | undefined {
    const { gateway } = this.setting;
    return (method ? gatewayFor(gateway, { method }) : gateway).model.outcomeTypes[outcome];
  }

  #mayComeAfterPaid(outcome: Outcome): boolean {
    return outcome === "succeeded" || unpaidRules(this.setting.gateway, outcome).afterPaid === "fail";
  }

  /** Whether the gateway could end an order so after all that, and a handler would have to cope. */
  #mayFollow(told: Told[], next: Outcome): boolean {
    if (told.some(({ outcome }) => outcome === "succeeded"))
      return next !== "succeeded" && this.#mayComeAfterPaid(next);
    return told.every(
      ({ outcome, isBehindUs }) =>
        outcome !== "succeeded" &&
        unpaidRules(this.setting.gateway, outcome).thenPaid === "fail" &&
        (isBehindUs || this.#mayComeAfterPaid(outcome)),
    );
  }

  #end(move: SendMove): Line | undefined {
    const { do: what, order: number, outcome, method, fault, isHurried } = move;
    const wasOpened = this.#orders.has(number);
    const { name, told }: { name: string; told: Told[] } = this.#orders.get(number) ?? this.#newOrder(number);
    const last = told.at(-1);
    const isPaying = outcome === "succeeded";
    const said = (payment: string, step: Line["step"], words: string) => {
      told.push({
        payment,
        outcome,
        method,
        type: this.#typeOf(move),
        isBehindUs: !(fault || isHurried || this.#isDown || this.#isBroken),
      });
      return { step, words: method ? `${words} (${method})` : words, order: name };
    };
    const ending = isPaying ? method && { method } : { outcome };
    if (!last && wasOpened) return said(name, { settle: { payment: name, ...ending } }, ENDED[outcome]);
    if (!last) return said(name, { pay: { as: name, ...ending } }, ENDED[outcome]);
    if (!this.#mayFollow(told, outcome)) return undefined;
    if (what === "end")
      return isPaying
        ? said(last.payment, { settle: method ? { payment: last.payment, method } : last.payment }, PAID_LATE)
        : undefined;
    const payment = `${name}${new Set(told.map((each) => each.payment)).size + 1}`;
    return said(payment, { pay: { as: payment, order: name, ...ending } }, `${ENDED[outcome]} at another attempt`);
  }

  #resend({ do: what, order: number, outcome }: SendMove): Line | undefined {
    const order = this.#orders.get(number);
    const told = order?.told.find((each) => each.outcome === outcome) ?? order?.told.at(-1);
    if (!order || !told || this.#isDown) return undefined;
    if (!this.#mayComeAfterPaid(told.outcome) && order.told.some((each) => each.outcome === "succeeded"))
      return undefined;
    // It may overlap what follows.
    told.isBehindUs = false;
    const isNew = what === "reissue";
    const resend = {
      payment: told.payment,
      event: told.type,
      ...(isNew && { new_id: true }),
    };
    return {
      step: { resend },
      words: `${NEWS[told.outcome]} resent${isNew ? " under a new id" : ""}`,
      order: order.name,
    };
  }

  #act(move: Exclude<Move, SendMove>): Line[] {
    const [wasDown, wasBroken] = [this.#isDown, this.#isBroken];
    const start = { step: "start", words: "started" };
    switch (move.do) {
      case "open": {
        if (this.#orders.has(move.order)) return [];
        const { name } = this.#newOrder(move.order);
        return [{ step: { create: { as: name } }, words: "ordered", order: name }];
      }
      case "return": {
        if (wasDown || wasBroken) return [];
        const opening = this.#act({ do: "open", order: move.order });
        const { name = "", told = [] } = this.#orders.get(move.order) ?? {};
        const payment = told.find(({ outcome }) => outcome === "succeeded")?.payment ?? name;
        return [
          ...opening,
          { step: { return: { payment, as_paid: true } }, words: "success page opened", order: name },
        ];
      }
      case "refund": {
        const { name, told = [] } = this.#orders.get(move.order) ?? {};
        // Not every method can be refunded at once, and the usual one can.
        const paid = told.find(({ outcome, method }) => outcome === "succeeded" && !method);
        if (!paid || wasDown || wasBroken || this.#refunded.has(move.order)) return [];
        this.#refunded.add(move.order);
        return [{ step: { refund: { payment: paid.payment, once_fulfilled: true } }, words: "refunded", order: name }];
      }
      case "advance":
        return [{ step: { advance: move.by } }];
      case "kill":
        this.#isDown = true;
        return wasDown ? [] : [{ step: "kill", words: "killed" }];
      case "restart":
        if (wasDown) return [];
        this.#isDown = wasBroken && !this.setting.repairsByRequest;
        return [this.#isDown ? { step: "stop", words: "stopped" } : { step: "restart", words: "restarted" }];
      case "break":
        this.#isBroken ||= !wasDown;
        return wasDown || wasBroken ? [] : [{ step: "break", words: "an outage began" }];
      case "recover":
      case "heal": {
        this.#isDown = false;
        this.#isBroken = false;
        if (move.do === "heal") return [{ step: "heal", words: "all healed" }];
        const lines = [
          ...(wasDown ? [start] : []),
          ...(wasBroken ? [{ step: "repair", words: "the outage ended" }] : []),
        ];
        return this.setting.repairsByRequest ? lines : lines.reverse();
      }
    }
  }
}

export function scriptOf(moves: Move[], setting: Setting, afterMs = 0): Script {
  const writer = new Writer(setting);
  for (const move of moves) writer.add(move);
  writer.script.lines.push(
    { step: "heal" },
    { step: afterMs > 0 ? { reconcile: { after: `${Math.ceil(afterMs / SECOND_MS)}s` } } : "reconcile" },
  );
  return writer.script;
}

/** Events that are a second apart are also retried a second apart, so they arrive in one order every time. */
export const scenarioOf = ({ lines }: Script, { name }: Gateway): ScenarioInput => ({
  gateway: name,
  pace: "1s",
  steps: lines.map(({ step }) => step),
});
