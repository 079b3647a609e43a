import type { ComponentChildren } from "preact";
import { useContext, useEffect, useRef } from "preact/hooks";
import { HookladderError, invalidField, messageOf } from "../../shared/errors.ts";
import { MessagesContext } from "../state/messages.ts";
import { useRunning } from "./running.ts";

/** The fields that aren't empty. */
export type Values = Partial<Record<string, string>>;

interface FormProps {
  submit: string;
  /** What it throws is shown, and what was typed stays. */
  onSubmit(values: Values, data: FormData): unknown;
  children?: ComponentChildren;
}

export function parsedField(values: Values, name: string, parse: (text: string) => number): number | undefined {
  const text = values[name];
  try {
    return text === undefined ? undefined : parse(text);
  } catch (error) {
    throw invalidField(name, messageOf(error));
  }
}

/** The server calls a field by its name in the API, and the user knows it by its label. */
function inFormsWords(error: unknown, form: HTMLFormElement): string {
  if (!(error instanceof HookladderError && error.fields)) return messageOf(error);
  const labelOf = (name: string) =>
    form.querySelector(`[data-label-of="${CSS.escape(name)}"]`)?.textContent ?? undefined;
  const inLabels = (cause: string) =>
    cause.replace(/(?<=either |or )"(\w+)"/g, (quoted, name) => (labelOf(name) ? `"${labelOf(name)}"` : quoted));
  return Object.entries(error.fields)
    .map(([name, cause]) => `${labelOf(name) ?? name}: ${inLabels(cause)}`)
    .join("\n");
}

export function Form({ submit, onSubmit, children }: FormProps) {
  const { message, show } = useContext(MessagesContext);
  const { start, attributes } = useRunning();
  const element = useRef<HTMLFormElement>(null);
  const problem = message?.form && message.form === element.current ? message.text : undefined;

  async function send(form: HTMLFormElement): Promise<unknown> {
    const data = new FormData(form);
    const values = [...data].map(([name, value]) => [name, String(value).trim()]).filter(([, value]) => value !== "");
    const result = await onSubmit(Object.fromEntries(values), data);
    // Whatever has been typed meanwhile is for the next time.
    if (String([...new FormData(form)]) === String([...data])) form.reset();
    return result;
  }

  return (
    <form
      ref={element}
      onInput={() => problem && show(undefined)}
      onSubmit={(event) => {
        const form = event.currentTarget;
        event.preventDefault();
        void start(
          () => send(form),
          (error) => ({ text: inFormsWords(error, form), form: form.isConnected ? form : undefined }),
        );
      }}
    >
      <div class="fields">
        {children}
        {problem && (
          <p class="problem" role="alert">
            {problem}
          </p>
        )}
        <button type="submit" class="primary" {...attributes}>
          {submit}
        </button>
      </div>
    </form>
  );
}

interface FieldProps {
  label: string;
  name: string;
  isSecret?: boolean;
  takesFocus?: boolean;
  /** For a long value, such as a URL. */
  wide?: boolean;
  placeholder?: string;
  defaultValue?: string;

  required?: boolean;
}

export function Field({ label, isSecret, takesFocus, wide, ...input }: FieldProps) {
  const element = useRef<HTMLInputElement>(null);
  useEffect(() => (takesFocus ? element.current?.focus() : undefined), [takesFocus]);
  const type = isSecret ? ({ type: "password" } as const) : {};
  return (
    <label class={wide ? "field wide" : "field"}>
      <span data-label-of={input.name}>{label}</span>
      <input ref={element} autocomplete="off" spellcheck={false} {...type} {...input} />
    </label>
  );
}

interface ChoiceProps {
  label: string;
  /** Each value with its words. */
  options: [value: string, words: string][];
  name?: string;
  value?: string;
  onChange?(value: string): void;
}

export function Choice({ label, options, name, value, onChange }: ChoiceProps) {
  return (
    <label class="field">
      <span data-label-of={name}>{label}</span>
      <select name={name} value={value} onChange={({ currentTarget }) => onChange?.(currentTarget.value)}>
        {options.map(([each, words]) => (
          <option key={each} value={each}>
            {words}
          </option>
        ))}
      </select>
    </label>
  );
}
