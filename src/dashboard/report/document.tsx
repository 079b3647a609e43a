// The page of `--html`. It is drawn once, in Node, and has no script.

import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import type { ComponentChildren } from "preact";
import { render } from "preact-render-to-string";
import type { PageFinding, PageRow, PageVerdict, ReportPage, Timeline } from "../../control/report.ts";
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

const Facts = ({ of }: { of: Record<string, ComponentChildren> }) => (
  <dl>
    {Object.entries(of).map(([label, value]) => value && [<dt key="label">{label}</dt>, <dd key="value">{value}</dd>])}
  </dl>
);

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
        <Facts of={{ ...facts, Repeat: command && <code>{command}</code> }} />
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

const Row = ({ verdict, name, detail }: PageRow) => (
  <>
    <Verdict of={verdict} />
    <strong>{name}</strong>
    {detail && <span class="quiet">{detail}</span>}
  </>
);

function Opening({ page: { subject, findings } }: { page: ReportPage }) {
  const now = new Date().toISOString();
  const facts = {
    Application: subject && [
      subject.application,
      subject.command && [", started by ", <code key="start">{subject.command}</code>],
    ],
    Gateway: subject?.gateway,
    Date: <time dateTime={now}>{`${now.slice(0, 10)} ${now.slice(11, 16)} UTC`}</time>,
  };
  return (
    <Card name="Summary">
      <div class="padded finding">
        <Facts of={facts} />
      </div>
      <ol class="verdicts" aria-label="Findings">
        {findings.map(({ verdict, name, gist, timeline }) => (
          <li key={timeline}>
            <Verdict of={verdict} />
            <a href={`#${timeline}`}>{name}</a>
            <span>{gist}</span>
          </li>
        ))}
      </ol>
    </Card>
  );
}

function Report({ page, timelines }: { page: ReportPage; timelines: Timelines }) {
  const { verdict, headline, stopped, findings, notTried, learned = [], groups } = page;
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
        <Opening page={page} />
        {stopped && <Block title="Why it stopped" text={stopped} />}
        <Lines name="Not tried" lines={notTried.map((line) => line.replace(/^Not tried: /, ""))} />
        {findings.map((finding) => (
          <div key={finding.timeline} id={finding.timeline}>
            <Finding finding={finding} timeline={timelines.get(finding.timeline)} />
          </div>
        ))}
        <Lines name="Learned" lines={learned} />
        {groups.length > 0 && (
          <Card name="Passed">
            {groups.map(({ rows, ...group }) => (
              <details key={group.name} class="group">
                <summary class="group-title">
                  <Row {...group} />
                </summary>
                <ul class="verdicts">
                  {rows.map((row) => (
                    <li key={row.name}>
                      <Row {...row} />
                    </li>
                  ))}
                </ul>
              </details>
            ))}
          </Card>
        )}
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
