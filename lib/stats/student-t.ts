// Student's t distribution. For whole degrees of freedom its distribution function is a finite sum.

/** The probability that a value lies between -t and t. */
function within(t: number, degrees: number): number {
  const angle = Math.atan(t / Math.sqrt(degrees));
  const cosine = Math.cos(angle);
  const odd = degrees % 2;
  let sum = 0;
  for (let power = odd, term = odd ? cosine : 1; power < degrees - 1; power += 2) {
    sum += term;
    term *= (cosine * cosine * (power + 1)) / (power + 2);
  }
  return odd ? ((angle + Math.sin(angle) * sum) * 2) / Math.PI : Math.sin(angle) * sum;
}

/** The two-sided critical value at the significance level `alpha`, found by bisection. */
export function criticalT(alpha: number, degrees: number): number {
  let [low, high] = [0, Math.PI / 2];
  for (let step = 0; step < 50; step++) {
    const middle = (low + high) / 2;
    if (within(Math.tan(middle), degrees) < 1 - alpha) low = middle;
    else high = middle;
  }
  return Math.tan(high);
}
