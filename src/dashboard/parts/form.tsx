import type { ComponentChildren } from "preact";
import { useEffect, useRef, useState } from "preact/hooks";
import { messageOf } from "../../shared/errors.ts";

interface FormProps {
  submit: string;
  /** Gets the fields that aren't empty. What it throws is shown, and what was typed stays. */
  onSubmit(values: Partial<Record<string, string>>, data: FormData): unknown;
  disabled?: boolean;
  children?: ComponentChildren;
}

export function Form({ submit, onSubmit, disabled, children }: FormProps) {
  const [problem, setProblem] = useState<string>();
  const [isBusy, setIsBusy] = useState(false);

  async function send(form: HTMLFormElement): Promise<void> {
    const data = new FormData(form);
    const values = [...data].map(([name, value]) => [name, String(value).trim()]).filter(([, value]) => value !== "");
    setIsBusy(true);
    try {
      await onSubmit(Object.fromEntries(values), data);
      setProblem(undefined);
      form.reset();
    } catch (error) {
      setProblem(messageOf(error));
    }
    setIsBusy(false);
  }

  return (
    <form
      onSubmit={(event) => {
        event.preventDefault();
        if (!isBusy) void send(event.currentTarget);
      }}
    >
      <fieldset class="fields" disabled={disabled}>
        {children}
        {problem && (
          <p class="problem" role="alert">
            {problem}
          </p>
        )}
        <button type="submit" class="primary" aria-busy={isBusy}>
          {submit}
        </button>
      </fieldset>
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
  pattern?: string;
  required?: boolean;
}

export function Field({ label, isSecret, takesFocus, wide, ...input }: FieldProps) {
  const element = useRef<HTMLInputElement>(null);
  useEffect(() => (takesFocus ? element.current?.focus() : undefined), [takesFocus]);
  const type = isSecret ? ({ type: "password" } as const) : {};
  return (
    <label class={wide ? "field wide" : "field"}>
      <span>{label}</span>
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
      <span>{label}</span>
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
