// Weighted least squares, for equations that each have few of the unknowns.

/** The equation `i` has the entries from `starts[i]` up to `starts[i + 1]`. */
export interface SparseEquations {
  readonly unknowns: number;
  readonly starts: readonly number[];
  readonly columns: readonly number[];
  readonly factors: readonly number[];
}

/** Keeps the equations solvable where they cannot tell two unknowns apart. It is relative to each unknown's own weight. */
const RIDGE = 1e-7;

export class LeastSquares {
  /** The lower triangle of the Cholesky factor of the normal equations. */
  readonly #factor: Float64Array;
  readonly #ridge: Float64Array;

  /** An equation with a weight of 0 is left out. */
  constructor(
    private readonly equations: SparseEquations,
    private readonly weights: ArrayLike<number>,
  ) {
    const { unknowns: size, starts, columns, factors } = equations;
    const matrix = (this.#factor = new Float64Array(size * size));
    for (let i = 0; i < weights.length; i++) {
      if (weights[i] === 0) continue;
      for (let a = starts[i]; a < starts[i + 1]; a++)
        for (let b = starts[i]; b < starts[i + 1]; b++)
          matrix[columns[a] * size + columns[b]] += weights[i] * factors[a] * factors[b];
    }
    this.#ridge = Float64Array.from({ length: size }, (_, k) => RIDGE * matrix[k * size + k] || 1);
    for (let row = 0; row < size; row++) {
      for (let column = 0; column <= row; column++) {
        let rest = matrix[row * size + column] + (row === column ? this.#ridge[row] : 0);
        for (let k = 0; k < column; k++) rest -= matrix[row * size + k] * matrix[column * size + k];
        matrix[row * size + column] =
          row === column ? Math.sqrt(rest) : rest / matrix[column * size + column];
      }
    }
  }

  /** The unknowns that fit these right sides best. */
  fit(values: ArrayLike<number>): Float64Array {
    const { unknowns, starts, columns, factors } = this.equations;
    const sums = new Float64Array(unknowns);
    for (let i = 0; i < values.length; i++)
      for (let at = starts[i]; at < starts[i + 1]; at++)
        sums[columns[at]] += this.weights[i] * factors[at] * values[i];
    return this.#solve(sums);
  }

  /** The left side of each equation. */
  predict(unknowns: ArrayLike<number>): Float64Array {
    const { starts, columns, factors } = this.equations;
    const sides = new Float64Array(starts.length - 1);
    for (let i = 0; i < sides.length; i++)
      for (let at = starts[i]; at < starts[i + 1]; at++) sides[i] += factors[at] * unknowns[columns[at]];
    return sides;
  }

  /**
   * For the sum of the unknowns times `mix`: how much each right side adds to its estimate, and the most that this is off
   * because the equations leave unknowns open, if those lie between 0 and 1.
   */
  influenceOn(mix: Float64Array): { influences: Float64Array; open: number } {
    const solved = this.#solve(mix.slice());
    return {
      influences: this.predict(solved).map((side, i) => side * this.weights[i]),
      open: solved.reduce((total, each, k) => total + Math.abs(each) * this.#ridge[k], 0),
    };
  }

  /** In place. */
  #solve(vector: Float64Array): Float64Array {
    const [factor, size] = [this.#factor, vector.length];
    for (let row = 0; row < size; row++) {
      for (let k = 0; k < row; k++) vector[row] -= factor[row * size + k] * vector[k];
      vector[row] /= factor[row * size + row];
    }
    for (let row = size - 1; row >= 0; row--) {
      for (let k = row + 1; k < size; k++) vector[row] -= factor[k * size + row] * vector[k];
      vector[row] /= factor[row * size + row];
    }
    return vector;
  }
}
