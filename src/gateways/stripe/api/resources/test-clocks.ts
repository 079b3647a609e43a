import { invalidField } from "../../../../shared/errors.ts";
import { LIMITS } from "../../../../shared/limits.ts";
import { formatSpan, SECOND_MS } from "../../../../shared/time.ts";
import type { ApiHost } from "../../../api-host.ts";
import { newStem } from "../../billing/books.ts";
import { PREFIXES, type TestClock } from "../../billing/records.ts";
import { notAllowed } from "../../errors.ts";
import { listing, nothing, retrieving } from "../lists.ts";
import { params, text, time } from "../params.ts";
import { longRoute, route } from "../route.ts";
import { remove } from "./editing.ts";

const KIND = "test_helpers.test_clock";
const PATH = "test_helpers/test_clocks";

/** Nobody waits for it. It fails only when the simulator is reset or stops, or the clock is deleted. */
const runTo = (host: ApiHost, id: string, target: number) =>
  void host.advanceClock(id, target * SECOND_MS).catch(() => {});

/** Goes on with those that a stop cut short. */
export function resumeAdvances(host: ApiHost): void {
  for (const { id, body } of host.state.objects<TestClock>({ kind: KIND }))
    if (body.target !== null) runTo(host, id, body.target);
}

export const testClocks = [
  route(
    `POST /${PATH}`,
    params({ frozen_time: time, name: text }, "frozen_time"),
    (books, { frozen_time, name = null }) => {
      if (books.mode === "live") throw notAllowed("Test clocks are only for test mode.");
      const id = PREFIXES[KIND] + newStem();
      books.alsoWrite({ newClock: { id, now: frozen_time * SECOND_MS } });
      return books.announce(books.add(KIND, { id, clock: id, name, frozen_time, target: null }));
    },
  ),
  longRoute(`POST /${PATH}/:id/advance`, params({ frozen_time: time }, "frozen_time"), async (call) => {
    const target = call.params.frozen_time;
    const answer = await call.run((books) => {
      const clock = books.get(KIND, call.id);
      if (clock.target !== null) throw notAllowed("The test clock is still advancing.");
      if (target <= clock.frozen_time || (target - clock.frozen_time) * SECOND_MS > LIMITS.durationMs)
        throw invalidField(
          "frozen_time",
          `must be after the clock's time, by at most ${formatSpan(LIMITS.durationMs)}`,
        );
      books.emit(Object.assign(clock, { target }), "advancing");
      return call.show(books, clock);
    });
    runTo(call.host, call.id, target);
    return answer;
  }),
  route(`DELETE /${PATH}/:id`, nothing, (books, _, { id }) => {
    books.alsoWrite({ oldClock: id });
    return remove(books, books.get(KIND, id));
  }),
  retrieving(KIND, PATH),
  listing(KIND, PATH, {}, () => ({})),
];
