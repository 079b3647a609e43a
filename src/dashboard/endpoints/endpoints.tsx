import { useState } from "preact/hooks";
import { Card } from "../parts/card.tsx";
import { Field, Form, type Values } from "../parts/form.tsx";
import { useBoard } from "../state/board.ts";
import { EndpointEntry } from "./entry.tsx";

export function Endpoints() {
  const { client, gateway, endpoints, mode } = useBoard();
  const [addedId, setAddedId] = useState<string>();
  const add = async ({ name = "", url }: Values) => setAddedId((await client.endpoints.add({ name, url, mode })).id);
  // A URL that only single payments name takes no place.
  const used = endpoints.filter(({ events }) => events.length > 0).length;
  const title = (
    <p class="entry-title">
      <strong>New endpoint</strong>
      <small>
        {used} of {gateway.endpoints_per_mode} used
      </small>
    </p>
  );
  return (
    <Card name="Endpoints" heading={<h2>{mode === "test" ? "Test" : "Live"} endpoints</h2>}>
      <ul>
        {endpoints.map((endpoint) => (
          <EndpointEntry key={endpoint.id} endpoint={endpoint} isNew={endpoint.id === addedId} />
        ))}
      </ul>
      <div class="padded">
        {used < gateway.endpoints_per_mode ? (
          <Form submit="Add endpoint" onSubmit={add}>
            {title}
            <Field label="URL" name="url" placeholder="localhost:3000/webhook" wide />
            <Field label="Name" name="name" placeholder="shop" required />
          </Form>
        ) : (
          <>
            {title}
            <small>{gateway.title} allows no more. Disabled ones count too, so remove one to add another.</small>
          </>
        )}
      </div>
    </Card>
  );
}
