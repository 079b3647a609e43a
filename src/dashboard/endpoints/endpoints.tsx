import { useState } from "preact/hooks";
import { Field, Form } from "../parts/form.tsx";
import { useBoard } from "../state/board.ts";
import { EndpointEntry } from "./entry.tsx";

export function Endpoints() {
  const { client, gateway, endpoints, view } = useBoard();
  const [addedId, setAddedId] = useState<string>();
  const add = async ({ name = "", url }: Partial<Record<string, string>>) =>
    setAddedId((await client.endpoints.add({ name, url, mode: view.mode })).id);
  return (
    <section class="card" aria-label="Endpoints">
      <header>
        <h2>{view.mode === "test" ? "Test" : "Live"} endpoints</h2>
      </header>
      <ul>
        {endpoints.map((endpoint) => (
          <EndpointEntry key={endpoint.id} endpoint={endpoint} isNew={endpoint.id === addedId} />
        ))}
      </ul>
      <div class="padded">
        <Form submit="Add endpoint" onSubmit={add} disabled={endpoints.length >= gateway.endpoints_per_mode}>
          <p class="entry-title">
            <strong>New endpoint</strong>
            <small>
              {endpoints.length} of {gateway.endpoints_per_mode} used
            </small>
          </p>
          <Field label="URL" name="url" placeholder="localhost:3000/webhook" wide />
          <Field label="Name" name="name" placeholder="shop" required />
        </Form>
      </div>
    </section>
  );
}
