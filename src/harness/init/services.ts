// The well-known services that a project calls, and the variables that lead to them or to its mail server.

import type { Clues } from "./databases.ts";

/** Each host, with the word that its libraries and its variables have in their names. */
const SERVICES = {
  "api.resend.com": "resend",
  "api.sendgrid.com": "sendgrid",
  "api.mailgun.net": "mailgun",
  "api.postmarkapp.com": "postmark",
  "api.brevo.com": "brevo|getbrevo",
  "api.mailjet.com": "mailjet",
  "api.twilio.com": "twilio",
  "hooks.slack.com": "slack/webhook",
  "api.telegram.org": "telegram|telegraf|grammy",
  "api.fonnte.com": "fonnte",
};

const MAIL_NAME = /^(?:SMTP|MAIL|MAILER|EMAIL)(?:_SMTP|_SERVER)?_(URL|DSN|HOST|SERVER|PORT)$/;
const MAIL_PARTS: Record<string, string> = { DSN: "URL", SERVER: "HOST" };
const MAIL_LOGIN = /^(?:SMTP|MAIL|MAILER|EMAIL)(?:_SMTP|_SERVER|_HOST)?_(?:USER|USERNAME|PASS|PASSWORD)$/;
/** The sink speaks no TLS. */
const MAIL_SETTINGS: Record<string, string> = { MAIL_MAILER: "smtp", MAIL_ENCRYPTION: "null", SMTP_SECURE: "false" };

export function servicesIn({ dependencies, sources, names }: Clues): { hosts: string[]; env: Record<string, string> } {
  const used = Object.entries(SERVICES).filter(
    ([host, word]) =>
      new RegExp(`\\b(?:${word})\\b`, "i").test(dependencies) ||
      sources.some(({ text }) => text.includes(`https://${host}`)),
  );
  // Most of their libraries won't start without a key.
  const keys = names.filter((name) =>
    used.some(([, word]) => new RegExp(`^(?:${word}).*(?:KEY|TOKEN)$`, "i").test(name)),
  );
  const mail = names.flatMap((name) => {
    const part = MAIL_NAME.exec(name)?.[1];
    return part ? [[name, `\${HOOKLADDER_SMTP_${MAIL_PARTS[part] ?? part}}`]] : [];
  });
  const settings = Object.entries(MAIL_SETTINGS).filter(([name]) => mail.length > 0 && names.includes(name));
  // A mailer that is told to log in won't send with an empty login.
  if (mail.length > 0) keys.push(...names.filter((name) => MAIL_LOGIN.test(name)));
  return {
    hosts: used.map(([host]) => host),
    env: Object.fromEntries([...keys.map((name) => [name, "only-for-tests"]), ...mail, ...settings]),
  };
}
