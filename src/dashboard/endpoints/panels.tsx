import { useEffect, useState } from "preact/hooks";
import type { Endpoint } from "../../control/responses.ts";
import { parseCount } from "../../shared/input/amount.ts";
import type { FaultKind } from "../../shared/vocabulary.ts";
import { Action } from "../parts/action.tsx";
import { Choice, Field, Form } from "../parts/form.tsx";
import { useBoard } from "../state/board.ts";

interface PanelProps {
  endpoint: Endpoint;
  close(): void;
}

const FAULT_WORDS: Record<FaultKind, string> = {
  refuse: "Refuse",
  timeout: "Time out",
  status: "Error status",
  lost_ack: "Lose the ack",
  duplicate: "Duplicate",
  delay: "Delay",
};

function Fault({ endpoint, close }: PanelProps) {
  const { client } = useBoard();
  const [kind, setKind] = useState<FaultKind>("refuse");
  async function start(values: Partial<Record<string, string>>): Promise<void> {
    const [times, status, copies] = [values.times, values.status, values.copies].map((text) =>
      text ? parseCount(text) : undefined,
    );
    await client.faults.add(endpoint.id, { kind, for: values.for, by: values.by, times, status, copies });
    close();
  }
  return (
    <Form submit="Start fault" onSubmit={start}>
      <Choice
        label="Kind"
        value={kind}
        options={Object.entries(FAULT_WORDS)}
        onChange={(value) => setKind(value as FaultKind)}
      />
      {kind === "status" && <Field label="Status code" name="status" placeholder="503" />}
      {kind === "duplicate" && <Field label="Copies" name="copies" placeholder="2" />}
      {kind === "delay" && <Field label="Delay by" name="by" placeholder="5m" required />}
      <Field label="Lasts for" name="for" placeholder="6h, or until cleared" />
      <Field label="Or for attempts" name="times" placeholder="3" />
    </Form>
  );
}

function Secret({ endpoint: { id, previous_secret_expires_at } }: PanelProps) {
  const { client, complain } = useBoard();
  const [secret, setSecret] = useState("…");
  // A new grace means a rotation from elsewhere.
  useEffect(
    () => void client.endpoints.secret(id).then((found) => setSecret(found.secret), complain),
    [client, id, complain, previous_secret_expires_at],
  );
  return (
    <>
      <code class="secret">{secret}</code>
      <div class="buttons">
        <Action
          run={async () => navigator.clipboard.writeText(secret).then(() => "Copied the secret.")}
          disabled={!navigator.clipboard}
        >
          Copy
        </Action>
        <Action run={async () => setSecret((await client.endpoints.rotate(id)).secret)}>Rotate</Action>
      </div>
    </>
  );
}

function Edit({ endpoint, close }: PanelProps) {
  const { client, gateway } = useBoard();
  async function save({ name, url }: Partial<Record<string, string>>, data: FormData): Promise<void> {
    if (endpoint.url && !url) throw new Error("A URL can be changed but not removed. Disable the endpoint instead.");
    // An unchanged URL isn't sent back, since its password is masked here.
    await client.endpoints.update(endpoint.id, {
      name,
      url: url === endpoint.url ? undefined : url,
      events: data.getAll("events").map(String),
    });
    close();
  }
  return (
    <Form submit="Save" onSubmit={save}>
      <Field label="Name" name="name" defaultValue={endpoint.name} required wide />
      <Field label="URL" name="url" defaultValue={endpoint.url ?? ""} wide />
      <div class="checks">
        {gateway.event_types.map((type) => (
          <label key={type}>
            <input type="checkbox" name="events" value={type} defaultChecked={endpoint.events.includes(type)} /> {type}
          </label>
        ))}
      </div>
    </Form>
  );
}

function Remove({ endpoint: { id, name } }: PanelProps) {
  const { client } = useBoard();
  return (
    <>
      <p>Its secret is lost, and its unfinished deliveries fail.</p>
      <div class="buttons">
        <Action run={() => client.endpoints.remove(id).then(() => `Removed ${name}.`)}>Remove for good</Action>
      </div>
    </>
  );
}

export const PANELS = { Fault, Secret, Edit, Remove };
