// An SMTP server on loopback that takes any mail, with any login or none, and sends nothing on.

import { once } from "node:events";
import { type AddressInfo, createServer, type Socket } from "node:net";
import { buffer } from "node:stream/consumers";
import { LIMITS } from "../../shared/limits.ts";
import { MAIL, type Outgoing } from "./outgoing.ts";

async function createSmtpServer(outgoing: Outgoing) {
  const [{ SMTPServer }, { default: PostalMime }] = await Promise.all([import("smtp-server"), import("postal-mime")]);
  const server = new SMTPServer({
    authOptional: true,
    allowInsecureAuth: true,
    // No client would trust its certificate.
    disabledCommands: ["STARTTLS"],
    disableReverseLookup: true,
    size: LIMITS.hookAnswerBytes,
    onAuth: ({ username }, _, done) => done(null, { user: username ?? "anyone" }),
    onMailFrom: (_, __, done) =>
      done(outgoing.refuses() ? Object.assign(new Error("Try again later"), { responseCode: 451 }) : undefined),
    onData(stream, { envelope }, done) {
      buffer(stream)
        .then((raw) => PostalMime.parse(raw))
        .then(({ subject = "", text, html, headers }) => {
          const fields = { subject, to: envelope.rcptTo.map(({ address }) => address).join(", "), text: text ?? html };
          outgoing.add(
            { channel: MAIL, fields },
            headers.map(({ key, value }) => [key, value]),
          );
          done();
        }, done);
    },
  });
  // A killed application leaves its connections half closed.
  return server.on("error", () => {});
}

/** The library is loaded at the first connection, which most applications never make. */
export async function startMailSink(outgoing: Outgoing) {
  let smtp: ReturnType<typeof createSmtpServer> | undefined;
  const sockets = new Set<Socket>();
  const listener = createServer({ noDelay: true }, async (socket) => {
    sockets.add(socket.on("error", () => {}).on("close", () => sockets.delete(socket)));
    outgoing.mailConnections++;
    smtp ??= createSmtpServer(outgoing);
    const server = await smtp;
    if (socket.destroyed) return;
    server.connect(socket, {});
    // The library waits 100 ms before it greets, to catch spammers. Each of a run's hundreds of mails would wait so.
    const connection = [...server.connections].at(-1);
    connection?.connectionReady();
    if (connection) connection.connectionReady = () => {};
  });
  await once(listener.listen(0, "127.0.0.1"), "listening");
  return {
    port: (listener.address() as AddressInfo).port,
    close() {
      listener.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
