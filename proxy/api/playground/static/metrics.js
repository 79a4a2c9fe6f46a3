// Reads Prometheus's text format.

/** Each sample as {name, labels, value}. The default class, which has no label, gets one. */
export function parseMetrics(text) {
  return [...text.matchAll(/^(\w+)(?:\{(.*)\})? (\S+)$/gm)].map(([, name, labels = "", value]) => {
    const pairs = [...labels.matchAll(/(\w+)="(.*?)"/g)].map((match) => match.slice(1));
    return { name, labels: { class: "default", ...Object.fromEntries(pairs) }, value: Number(value) };
  });
}

/** A metric's sums, as a Map by the values of one label. */
export function sumsBy(samples, name, label) {
  const sums = new Map();
  for (const { labels, value } of samples.filter((sample) => sample.name === name)) {
    sums.set(labels[label], (sums.get(labels[label]) ?? 0) + value);
  }
  return sums;
}

export const sum = (samples, name) => sumsBy(samples, name).get(undefined) ?? 0;

/** How far a counter rose, by one label. A restart of the server shows as no rise. */
export function risesBy(before, after, name, label) {
  const earlier = sumsBy(before, name, label);
  const rise = ([key, value]) => [key, Math.max(value - (earlier.get(key) ?? 0), 0)];
  return new Map([...sumsBy(after, name, label)].map(rise));
}

/** From a histogram's cumulative counts by upper bound, interpolating within a bucket. Null if it is empty. */
export function quantile(buckets, share) {
  const rank = share * buckets.get("+Inf");
  if (!rank) return null;
  let [floor, below] = [0, 0];
  for (const [bound, count] of buckets) {
    if (bound === "+Inf") return floor;
    if (count >= rank) return floor + ((bound - floor) * (rank - below)) / (count - below);
    [floor, below] = [Number(bound), count];
  }
}
