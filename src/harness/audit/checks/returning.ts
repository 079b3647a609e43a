// The success page, which anyone can open at any time.

import type { Gateway } from "../../../gateways/gateway.ts";
import { isSuccess } from "../../../shared/status-codes.ts";
import { excerpt } from "../../../shared/text.ts";
import type { OpenOrder } from "../../run/orders.ts";
import { openAsBuyer, type Return, returnPathOf } from "../../run/returning.ts";
import type { Exchange } from "../../verdict/record.ts";
import type { Check } from "../check.ts";
import { type CheckRun, underStrain } from "../check-run.ts";
import { hasRelay, together } from "./repeating.ts";

const RACES = 3;
/** Our guess. */
const LOGIN_PAGE = /log-?_?in|sign-?_?in|auth|masuk/i;
/** An application with a lock, or with one worker, can't get on until the held answer has come. */
const MOST_HELD_MS = 200;

/** If `first` asks the gateway, `second` runs while that answer is on its way. Otherwise it follows. */
async function overtaking({ context }: CheckRun, first: () => Promise<unknown>, second: () => Promise<unknown>) {
  let overtaker: Promise<unknown> | undefined;
  context.internals.onRead(async () => {
    context.internals.onRead(undefined);
    overtaker = second();
    await Promise.race([overtaker, context.waiting.sleep(MOST_HELD_MS)]).catch(() => {});
  });
  await first().finally(() => context.internals.onRead(undefined));
  await (overtaker ?? second());
}

const BACK_EARLY = {
  consequence: "A buyer who comes back before the transfer has arrived pays for nothing.",
  fix: "On the success page, leave an order that is still pending as it is.",
};

async function comeBack(check: CheckRun, label: string, order: OpenOrder, how?: Return): Promise<Exchange | undefined> {
  const { context } = check;
  const path = await returnPathOf(context, order.payment_id, how);
  if (!path) return undefined;
  const { answer, request } = await openAsBuyer(context, order.payment_id, path);
  const { pathname } = new URL(request.url);
  if (answer.status === 401 || (LOGIN_PAGE.test(pathname) && !path.startsWith(pathname)))
    check.skipped = `Its success page wants a login (${answer.status} at ${excerpt(pathname)}), so it wasn't seen. Have app.new_order log in with a cookie.`;
  const exchange: Exchange = {
    label,
    wanted: "anything",
    request: { headers: {}, body: `GET ${excerpt(path, 600)}` },
    answer: {
      ...answer,
      body: answer.body && context.environment.mask(answer.body),
      acknowledged: isSuccess(answer.status),
    },
    askedGateway: false,
  };
  check.exchanges.push(exchange);
  return exchange;
}

/** False, with the reason noted, when there is no such page here. */
function hasPage(check: CheckRun, visit: Exchange | undefined): visit is Exchange {
  if (!visit) check.whyNot = "Its payments name no success page.";
  else if (visit.answer.status === 404) check.whyNot = "Its success page is served by something else.";
  return check.whyNot === undefined;
}

export function returning({ api, title, testing }: Gateway): Check[] {
  const waitingOrder = async ({ session, context }: CheckRun) => {
    const order = await session.order();
    await context.internals.holding.amend(order.payment_id, { details: testing.waiting });
    return order;
  };
  const common: Partial<Check> = {
    notApplicable: !api && `${title} has no checkout here.`,
    isWanted: ({ app }) => app.new_order !== undefined,
    needs: ["new_order", "probe"],
    isOptional: true,
    passesOnEffects: true,
    weight: "Any buyer can open that page.",
  };
  return [
    {
      ...common,
      id: "return-unpaid",
      sends:
        "the buyer to the success page without paying: while it is pending, with a paid order's parameters, and with another order's paid payment",
      sound: "fulfils nothing",
      consequence: "A buyer gets the goods by typing the success page's address.",
      fix: "Believe nothing in that URL. Fulfil only from the webhook, or ask the gateway, and take the order from its answer.",
      async run(check) {
        const { session, context } = check;
        const visit = async (label: string, how?: Return) => {
          const order = await (how ? session.order() : waitingOrder(check));
          const exchange = await comeBack(check, label, order, how);
          if (exchange) check.expectOrder(order, ["pending"], exchange);
          return exchange;
        };
        const lender = await session.order();
        const paid = await check.send("a real paid event", "anything", await lender.settle());
        await session.counting?.watcher.unfulfilledAfter(paid.answer.acknowledged ? [lender] : []);
        const first = await visit("the buyer to the success page without paying", { claimsPaid: true });
        // A page may well answer 404 for an order that isn't paid.
        if (
          !hasPage(check, first?.answer.status === 404 ? await comeBack(check, "a buyer who has paid", lender) : first)
        )
          return;
        await visit("the buyer back while the payment was pending");
        const borrowing = context.internals.payment(lender.payment_id);
        await visit("the buyer to the success page with another order's paid payment", { claimsPaid: true, borrowing });
        check.note = "The page was opened, and none of its scripts was run.";
      },
    },
    {
      ...common,
      id: "return-race",
      isExclusive: () => true,
      followsFrom: ["duplicate", "concurrent-duplicate"],
      sends: "a paid event and the buyer's return to the success page: in each order, and together",
      sound: "fulfils once",
      consequence: "The buyer's return and the webhook both fulfil the order, so it is shipped twice.",
      fix: "Have the page and the webhook call one function, which fulfils in an update that matches only an unpaid order.",
      async run(check) {
        const early = await waitingOrder(check);
        const stateNow = async () => (await check.session.counting?.watcher.probe.read(early))?.state;
        const before = await stateNow();
        await comeBack(check, "the buyer back while the payment was pending", early);
        // If the page has left the order alone, what its payment does is for other checks.
        if ((await stateNow()) !== before) {
          const label = "a paid event, after the buyer had come back while it was pending";
          const exchange = await check.send(label, "anything", await early.settle());
          check.expectOrder(early, ["paid"], exchange, { advice: BACK_EARLY, explainedBy: "async-payment" });
        }
        async function race(way: string): Promise<void> {
          if (check.whyNot) return;
          const order = await check.session.order();
          const event = await order.settle();
          const label = `a paid event, with the buyer's return ${way} it`;
          const page = () => comeBack(check, `the buyer to the success page, ${way} the paid event`, order);
          let sent: Exchange | undefined;
          const webhook = async () => {
            sent = await check.send(label, "anything", event, underStrain);
            return sent;
          };
          if (way === "before" && !hasPage(check, await page())) return;
          if (way === "together with") await together(check, [webhook, page]);
          else if (way === "around") await overtaking(check, page, webhook);
          else if (way === "inside") await overtaking(check, webhook, page);
          else await webhook();
          if (way === "after") await page();
          if (sent) check.expectOrder(order, ["paid"], await check.retry(label, event, sent));
        }
        // Only one call to the gateway, or one round of round trips, can be held at a time.
        const free = ["before", "after", ...Array<string>(RACES).fill("together with")];
        await check.context.pace.each(free, race, hasRelay(check.context) ? Infinity : 2);
        for (const way of ["around", "inside"]) await race(way);
      },
    },
  ];
}
