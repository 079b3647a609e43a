import { uniformInt } from "pure-rand/distribution/uniformInt";
import { xoroshiro128plus } from "pure-rand/generator/xoroshiro128plus";

export class Dice {
  readonly #generator;

  constructor(seed: number) {
    this.#generator = xoroshiro128plus(seed);
    // Seeds that are close begin alike.
    this.#generator.jump();
  }

  between(least: number, most: number): number {
    return uniformInt(this.#generator, least, most);
  }

  of<T>(values: readonly T[]): T {
    return values[this.between(0, values.length - 1)] as T;
  }

  weighted<T>(choices: [weight: number, value: T][]): T {
    return this.of(choices.flatMap(([weight, value]) => Array<T>(weight).fill(value)));
  }

  shuffled<T>(values: readonly T[]): T[] {
    const left = [...values];
    return values.flatMap(() => left.splice(this.between(0, left.length - 1), 1));
  }
}
