// The page of `--html`. It is drawn once, in Node, and has no script.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { render } from "preact-render-to-string";
import type { PageFinding, PageVerdict, ReportPage, Timeline } from "../../control/report.ts";
import { packagePath, VERSION } from "../../shared/package-info.ts";
import type { DeliveryStatus } from "../../shared/vocabulary.ts";
import { Block } from "../attempt/detail.tsx";
import { Card } from "../parts/card.tsx";
import { Status } from "../parts/status.tsx";
import { HistoryView } from "./history.tsx";
import { TimelineView } from "./timeline.tsx";

type Timelines = ReadonlyMap<string, Timeline>;

const LOOKS: Record<PageVerdict, DeliveryStatus> = {
  pass: "delivered",
  fail: "exhausted",
  error: "failed",
  warn: "retrying",
  skip: "pending",
  "n/a": "no_endpoint",
};

const Verdict = ({ of }: { of: PageVerdict }) => <Status of={LOOKS[of]} words={of} />;

function Finding({ finding, timeline }: { finding: PageFinding; timeline: Timeline | undefined }) {
  const { verdict, name, detail, facts, command, history, output = [] } = finding;
  const heading = (
    <h2>
      <Verdict of={verdict} /> {name}
    </h2>
  );
  return (
    <Card name={name} heading={heading}>
      <div class="padded finding">
        <p>{detail}</p>
        {history && <HistoryView lines={history} />}
        <dl>
          {Object.entries({ ...facts, Repeat: command && <code>{command}</code> }).map(
            ([label, value]) => value && [<dt key="label">{label}</dt>, <dd key="value">{value}</dd>],
          )}
        </dl>
        {output.length > 0 && <Block title="The application's last output" text={output.join("\n")} />}
      </div>
      {timeline && timeline.moments.length > 0 && (
        <details open={verdict !== "warn"}>
          <summary class="timeline-title">Timeline</summary>
          <TimelineView timeline={timeline} />
        </details>
      )}
    </Card>
  );
}

const Lines = ({ name, lines }: { name: string; lines: string[] }) =>
  lines.length > 0 && (
    <Card name={name}>
      <ul class="padded">
        {lines.map((line) => (
          <li key={line}>{line}</li>
        ))}
      </ul>
    </Card>
  );

function Report({ page, timelines }: { page: ReportPage; timelines: Timelines }) {
  const { verdict, headline, stopped, findings, notTried, learned = [], sections } = page;
  return (
    <>
      <header class="top-bar">
        <h1>
          Hookladder <Verdict of={verdict} />
        </h1>
        <p>{headline}</p>
        <small>Version {VERSION}</small>
      </header>
      <main class="report">
        {stopped && <Block title="Why it stopped" text={stopped} />}
        <Lines name="Not tried" lines={notTried.map((line) => line.replace(/^Not tried: /, ""))} />
        {findings.map((finding) => (
          <Finding key={finding.timeline} finding={finding} timeline={timelines.get(finding.timeline)} />
        ))}
        <Lines name="Learned" lines={learned} />
        {sections.map(({ name, rows }) => (
          <Card key={name} name={name}>
            <ul class="verdicts">
              {rows.map((row) => (
                <li key={row.name}>
                  <Verdict of={row.verdict} />
                  <strong>{row.name}</strong>
                  {row.detail && <span class="quiet">{row.detail}</span>}
                </li>
              ))}
            </ul>
          </Card>
        ))}
      </main>
    </>
  );
}

export function renderReport(page: ReportPage, timelines: Timelines): string {
  const style = readFileSync(packagePath("dist/dashboard/app.css"), "utf8");
  const policy = `default-src 'none'; style-src 'sha256-${createHash("sha256").update(style).digest("base64")}'`;
  const document = (
    <html lang="en">
      <head>
        <meta charset="utf-8" />
        <meta http-equiv="Content-Security-Policy" content={policy} />
        <meta name="viewport" content="width=device-width, initial-scale=1" />
        <title>{`Hookladder: ${page.headline}`}</title>
        <style dangerouslySetInnerHTML={{ __html: style }} />
      </head>
      <body>
        <Report page={page} timelines={timelines} />
      </body>
    </html>
  );
  return `<!doctype html>${render(document)}`;
}
