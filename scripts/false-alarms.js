// Lists what the filter on results would mask in the text files below some folders: node scripts/false-alarms.js DIR...
import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { KnownValues } from '#lib/base/secrets/by-value.js';
import { findSecrets } from '#lib/base/secrets/find.js';

const totals = { files: 0, lines: 0, megabytes: 0, seconds: 0, masks: 0 };
for (const folder of process.argv.slice(2)) {
  for (const entry of readdirSync(folder, { recursive: true, withFileTypes: true })) {
    const path = join(entry.parentPath, entry.name);
    const text = entry.isFile() ? readFileSync(path, 'utf8') : '\0';
    if (text.includes('\0')) continue;
    const startedAt = performance.now();
    const found = findSecrets(text, new KnownValues());
    totals.seconds += (performance.now() - startedAt) / 1000;
    totals.files++;
    totals.lines += text.split('\n').length;
    totals.megabytes += text.length / 1e6;
    totals.masks += found.length;
    for (const { start, end } of found) {
      const before = text.slice(Math.max(0, start - 40), start).replace(/^[^]*\n/, '');
      console.log(`${path}: ${before}«${text.slice(start, Math.min(end, start + 60))}»`);
    }
  }
}
console.error(totals);
