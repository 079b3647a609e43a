import type { Attempt } from "../../control/responses.ts";
import { shortAnswer } from "../../control/words.ts";

export const Block = ({ title, text }: { title: string; text: string }) => (
  <section aria-label={title}>
    <h3>{title}</h3>
    {/* biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, which the keyboard has to reach */}
    <pre tabIndex={0}>{text}</pre>
  </section>
);

function answerText(attempt: Attempt): string {
  const { error, location, response_body, response_truncated, duration_ms } = attempt;
  const heading = `${shortAnswer(attempt)} after ${duration_ms} ms${location ? `\nLocation: ${location}` : ""}`;
  return [heading, error?.message ?? response_body, response_truncated && "(The rest wasn't kept.)"]
    .filter(Boolean)
    .join("\n\n");
}

/** One attempt, exactly as it went and came back. */
export function AttemptDetail({ attempt, body }: { attempt: Attempt; body: string }) {
  const headers = Object.entries(attempt.request_headers).map(([name, value]) => `${name}: ${value}`);

  return (
    <>
      <Block title="Answer" text={answerText(attempt)} />
      <Block title="Request" text={[`POST ${attempt.url}`, ...headers].join("\n")} />
      <Block title="Body" text={attempt.request_body ?? body} />
      {attempt.signed_content !== null && <Block title="Signed string" text={attempt.signed_content} />}
    </>
  );
}
