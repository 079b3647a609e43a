import { useState } from "preact/hooks";
import type { Endpoint } from "../../control/responses.ts";
import { parseCount } from "../../shared/input/amount.ts";
import type { FaultKind } from "../../shared/vocabulary.ts";
import { Action } from "../parts/action.tsx";
import { Choice, Field, Form, parsedField, type Values } from "../parts/form.tsx";
import { useBoard } from "../state/board.ts";
import { Secret } from "./secret.tsx";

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
  async function start(values: Values): Promise<void> {
    const [times, status, copies] = ["times", "status", "copies"].map((name) => parsedField(values, name, parseCount));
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
      <Field label="Lasts for" name="for" placeholder="6h" />
      <Field label="Or for attempts" name="times" placeholder="3" />
      <p class="quiet">With neither, it lasts until you clear it.</p>
    </Form>
  );
}

function Edit({ endpoint, close }: PanelProps) {
  const { client, gateway } = useBoard();
  // Only what was edited is sent, so a change from elsewhere isn't undone.
  const [before] = useState(endpoint);
  async function save({ name = "", url }: Values, data: FormData): Promise<void> {
    if (before.url && !url) throw new Error("A URL can be changed but not removed. Disable the endpoint instead.");
    const events = data.getAll("events").map(String);
    await client.endpoints.update(endpoint.id, {
      name: name === before.name ? undefined : name,
      url: url === before.url ? undefined : url,
      events: String(events.toSorted()) === String(before.events.toSorted()) ? undefined : events,
    });
    close();
  }
  return (
    <Form submit="Save" onSubmit={save}>
      <Field label="Name" name="name" defaultValue={before.name} required wide />
      <Field label="URL" name="url" defaultValue={before.url ?? ""} wide />
      <div class="checks">
        <small data-label-of="events">Events</small>
        {gateway.event_types.map((type) => (
          <label key={type}>
            <input type="checkbox" name="events" value={type} defaultChecked={before.events.includes(type)} /> {type}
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
