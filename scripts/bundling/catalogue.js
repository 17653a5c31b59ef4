// Runs listed-models.ts now, so that the program holds its few values and not the catalogue that they come from.
import { readFileSync } from 'node:fs';
import { build } from 'esbuild';

const LICENCE = new URL('../../node_modules/@pydantic/genai-prices/LICENSE', import.meta.url);

export const distilledCatalogue = {
  name: 'distilled-catalogue',
  setup(bundler) {
    bundler.onLoad({ filter: /\/listed-models\.ts$/ }, async ({ path }) => {
      const { outputFiles } = await build({ entryPoints: [path], bundle: true, format: 'esm', write: false });
      const values = await import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].text).toString('base64')}`);
      const credit = `/*! Prices and windows from @pydantic/genai-prices.\n\n${readFileSync(LICENCE, 'utf8')}*/`;
      const constants = Object.entries(values).map(
        ([name, value]) => `export const ${name} = ${JSON.stringify(value)};`,
      );
      return { contents: [credit, ...constants].join('\n') };
    });
  },
};
