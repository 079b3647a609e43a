import type { ComponentChildren } from "preact";

interface CardProps {
  name: string;
  heading?: ComponentChildren;
  /** Beside the heading. */
  tools?: ComponentChildren;
  children: ComponentChildren;
}

export function Card({ name, heading = <h2>{name}</h2>, tools, children }: CardProps) {
  return (
    <section class="card" aria-label={name} tabIndex={-1}>
      <header>
        {heading}
        {tools}
      </header>
      {children}
    </section>
  );
}
