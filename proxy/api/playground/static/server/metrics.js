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

/**
 * From a histogram's cumulative counts by upper bound, or null if it is empty. It gives the bucket's lower edge, as
 * anything inside the bucket could be more than the slowest job took.
 */
export function quantile(buckets, share) {
  const rank = share * buckets.get("+Inf");
  if (!rank) return null;
  return Number([...buckets].findLast(([, count]) => count < rank)?.[0] ?? 0);
}
