import type { DeliveryStatus } from "../../shared/vocabulary.ts";

/** Drawn, since fonts differ on these shapes. */
const SHAPES: Record<DeliveryStatus, string> = {
  pending: "M6 2a4 4 0 1 0 0 8 4 4 0 0 0 0-8",
  retrying: "M10 6a4 4 0 1 1-1.500-3.100M9.500 1v2.500H7",
  held: "M4 2.500v7M8 2.500v7",
  delivered: "M2.500 6.500 5 9l4.500-6",
  exhausted: "m3 3 6 6M9 3 3 9",
  failed: "M6 2v5m0 2.500v.1",
  no_endpoint: "M3 6h6",
};

export const Icon = ({ of }: { of: DeliveryStatus }) => (
  <svg class="icon" viewBox="0 0 12 12" aria-hidden="true">
    <path d={SHAPES[of]} />
  </svg>
);

export const statusWords = (status: DeliveryStatus) => status.replace("_", " ");

export function Status({ of, words = statusWords(of) }: { of: DeliveryStatus; words?: string }) {
  return (
    <span class={`status ${of}`}>
      <Icon of={of} />
      {words}
    </span>
  );
}
